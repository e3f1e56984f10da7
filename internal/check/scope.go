package check

import (
	"path"
	"slices"
	"strings"

	"seamlint/internal/result/finding"
	"seamlint/internal/source"
)

// scope is the set of paths that were asked for. It filters what is reported, never what is read.
type scope map[string]bool

func (c *Checker) scopeIn(repo *source.Repo) scope {
	paths := scope{}
	for _, named := range c.layout.Named {
		paths[named], paths[repo.Stat(named).Real] = true, true
	}
	return paths
}

func (s scope) holds(at source.Span) bool { return s.holdsPath(at.Path()) }

func (s scope) holdsPath(name string) bool {
	for ; name != "" && name != "." && name != "/"; name = path.Dir(name) {
		if s[name] {
			return true
		}
	}
	return s["."]
}

func (s scope) holdsAny(places []source.Span) bool {
	return s["."] || slices.ContainsFunc(places, s.holds)
}

func (s scope) holdsFinding(found finding.Finding) bool {
	return s.holds(found.Primary.At) ||
		slices.ContainsFunc(found.Related, func(related finding.Location) bool { return s.holds(related.At) })
}

// touchesModule returns a test for the place of a module. Any one of a module's files stands for it.
func (s scope) touchesModule() func(source.Span) bool {
	folders := map[string]bool{}
	for name := range s {
		if slices.Contains([]string{".tf", ".tofu", ".tfvars"}, path.Ext(strings.TrimSuffix(name, ".json"))) {
			folders[path.Dir(name)] = true
		}
	}
	return func(at source.Span) bool { return s.holds(at) || folders[path.Dir(at.Path())] }
}

func count[T any](items []T, counts func(T) bool) (total int) {
	for _, item := range items {
		if counts(item) {
			total++
		}
	}
	return total
}
