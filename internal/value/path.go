package value

import (
	"path"
	"strings"

	"seamlint/internal/source"
)

// Path is an absolute, clean path on the machine that runs the tools, parts of which may be unknown.
// Paths compare with ==. The empty Path is wholly unknown.
type Path string

// The real places of the repository and the home directory are unknown, so these stand in for them.
const (
	RepoRoot Path = "/«repo»"
	Home     Path = "/«home»"
	aboveAll      = "«outside»"
)

// RunnerTemp stands in for the temporary folder of a GitHub runner.
const RunnerTemp Path = "/«runner»"

// An unknown part of a Path is its symbol's name between these bytes.
const (
	unknownOpen  = "\x00"
	unknownClose = "\x01"
)

// RepoPath returns the Path of a name that is relative to the root.
func RepoPath(name string) Path { return RepoRoot.Join(name) }

// Resolve returns the path that a value names when p is the working directory. A tilde is a plain name.
func (p Path) Resolve(name Value) Path {
	if text, known := name.Text(); known {
		return p.Join(text)
	}
	var text strings.Builder
	for _, segment := range name.Segments() {
		if segment.Symbol != nil {
			text.WriteString(unknownOpen + strings.ReplaceAll(segment.Symbol.Name, "/", "∕") + unknownClose)
		}
		text.WriteString(segment.Text)
	}
	return p.Join(text.String())
}

// ResolveHome is Resolve for a tool that expands a leading tilde.
func (p Path) ResolveHome(name Value) Path {
	if text := name.Skeleton("?"); text == "~" || strings.HasPrefix(text, "~/") {
		_, rest, _ := name.Cut("~")
		name = Concat(name.Span(), Home.Value(), rest)
	}
	return p.Resolve(name)
}

// Join returns the path that a name has when p is the working directory. A name that starts with an
// unknown may be absolute, so p is dropped.
func (p Path) Join(name string) Path {
	switch {
	case strings.HasPrefix(name, "/") || strings.HasPrefix(name, unknownOpen):
		return clean(name)
	case p == "":
		return clean(unknownOpen + "?" + unknownClose + "/" + name)
	case len(p) > 1 && isClean(name):
		return p + "/" + Path(name)
	}
	return clean(string(p) + "/" + name)
}

// isClean reports whether a relative name has no part that is empty, "." or "..".
func isClean(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." {
			return false
		}
	}
	return true
}

func clean(name string) Path {
	kept := make([]string, 0, 16)
	for part := range strings.SplitSeq(name, "/") {
		last := len(kept) - 1
		switch {
		case part == "" || part == ".":
		case part != "..":
			kept = append(kept, part)
		case last < 0:
		case strings.HasSuffix(kept[last], unknownClose):
			kept[last] = strings.TrimSuffix(kept[last], unknownClose) + "∕.." + unknownClose
		case last == 0 && strings.HasPrefix(kept[0], "«"):
			kept[0] = aboveAll
		default:
			kept = kept[:last]
		}
	}
	if strings.HasPrefix(name, unknownOpen) {
		return Path(strings.Join(kept, "/"))
	}
	return Path("/" + strings.Join(kept, "/"))
}

// Dir returns the parent directory.
func (p Path) Dir() Path {
	switch slash := strings.LastIndexByte(string(p), '/'); {
	case !p.IsKnown() || slash < 0:
	case slash > 0:
		return p[:slash]
	case strings.HasPrefix(string(p), "/«"):
		return "/" + aboveAll
	default:
		return "/"
	}
	return p.Join("..")
}

// Base returns the last part, as people read it.
func (p Path) Base() string { return Path(path.Base(string(p))).String() }

// IsKnown reports whether no part is unknown.
func (p Path) IsKnown() bool { return p != "" && strings.IndexByte(string(p), unknownOpen[0]) < 0 }

// Under reports whether p certainly is dir or lies under it.
func (p Path) Under(dir Path) bool { return dir != "" && source.Within(string(dir), string(p)) }

// InRepo returns the path relative to the root, when it is known and inside the repository.
func (p Path) InRepo() (string, bool) {
	switch {
	case !p.IsKnown() || !p.Under(RepoRoot):
		return "", false
	case p == RepoRoot:
		return ".", true
	}
	return string(p[len(RepoRoot)+1:]), true
}

// Filled returns the path with text in place of each unknown.
func (p Path) Filled(text string) Path { return Path(strings.Join(p.literals(), text)) }

// literals returns the known runs around the unknowns.
func (p Path) literals() []string {
	if p == "" {
		return []string{"", ""}
	}
	runs := strings.Split(string(p), unknownOpen)
	for i := 1; i < len(runs); i++ {
		_, runs[i], _ = strings.Cut(runs[i], unknownClose)
	}
	return runs
}

// ends returns the first and the last of the literals of a path that is not known.
func (p Path) ends() (head, tail string) {
	head, _, _ = strings.Cut(string(p), unknownOpen)
	_, tail, _ = strings.Cut(string(p[strings.LastIndex(string(p), unknownOpen)+1:]), unknownClose)
	return head, tail
}

// MayEqual reports whether some values of the unknowns make the two paths the same.
func (p Path) MayEqual(other Path) bool {
	if p.IsKnown() && other.IsKnown() {
		return p == other
	}
	if p.IsKnown() {
		p, other = other, p
	}
	head, tail := p.ends()
	if !other.IsKnown() {
		otherHead, otherTail := other.ends()
		return (strings.HasPrefix(head, otherHead) || strings.HasPrefix(otherHead, head)) &&
			(strings.HasSuffix(tail, otherTail) || strings.HasSuffix(otherTail, tail))
	}
	rest, ok := strings.CutPrefix(string(other), head)
	if !ok || !strings.HasSuffix(rest, tail) {
		return false
	}
	mine := p.literals()
	for _, run := range mine[1 : len(mine)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, run)
		}
	}
	return ok && strings.HasSuffix(rest, tail)
}

// Value returns the path as a string that resolves to it again.
func (p Path) Value() Value {
	if p == "" {
		return NewOpaque("?", source.Span{})
	}
	var segments []Segment
	for i, run := range strings.Split(string(p), unknownOpen) {
		if i > 0 {
			var name string
			name, run, _ = strings.Cut(run, unknownClose)
			segments = append(segments, Segment{Symbol: &Symbol{Name: name}})
		}
		if run != "" {
			segments = append(segments, Segment{Text: run})
		}
	}
	return NewString(segments, source.Span{})
}

// String shows the path to people: from the root when it is inside the repository.
func (p Path) String() string {
	if p.IsKnown() {
		return showPlaces(string(p))
	}
	if p == "" {
		return "<?>"
	}
	return strings.ReplaceAll(showPlaces(unknownMarks.Replace(string(p))), "∕", "/") // an unknown part hides its slashes
}

var unknownMarks = strings.NewReplacer(unknownOpen, "<", unknownClose, ">")

var places = strings.NewReplacer(
	string(RepoRoot)+"//", "", string(RepoRoot)+"/", "", string(RepoRoot), ".", string(Home), "~",
	string(RunnerTemp), "$RUNNER_TEMP", "/"+aboveAll, "..",
)

func showPlaces(text string) string {
	if name, inside := strings.CutPrefix(text, string(RepoRoot)+"/"); inside && !strings.HasPrefix(name, "/") {
		text = name
	}
	if !strings.Contains(text, "«") {
		return text
	}
	return places.Replace(text)
}
