package load

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// VarsExtensions holds the endings of a variables file, in the order in which Ansible tries them.
var VarsExtensions = []string{"", ".yml", ".yaml", ".json"}

const uncheckedVars = "the variables in this file"

type varsKey struct {
	file  *source.File
	layer play.Layer
}

// Vars returns the definitions in a variables file or directory, weakest first. Whatever cannot be read gives
// a Var with no name. The slice is shared, and must not be changed.
func (c *Cache) Vars(entry overlay.Entry, layer play.Layer) []play.Var {
	files := c.VarsFiles(entry)
	if len(files) == 1 {
		return c.fileVars(files[0], layer)
	}
	var vars []play.Var
	for _, file := range files {
		vars = append(vars, c.fileVars(file, layer)...)
	}
	return vars
}

// VarsFiles returns the files that Ansible loads for a variables file or directory, in order.
func (c *Cache) VarsFiles(entry overlay.Entry) []overlay.Entry {
	return Walk(c.repo, entry, func(child overlay.Entry) bool {
		name := child.Path.Filled("x").Base()
		if strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") {
			return false
		}
		extension := path.Ext(name)
		return extension == "" || child.State != overlay.Directory && slices.Contains(VarsExtensions, extension)
	})
}

// Walk returns the entry itself or, for a directory, all that is wanted under it but directories, sorted by name.
// It enters a directory once, however many links lead to it.
func Walk(repo *source.Repo, entry overlay.Entry, wanted func(overlay.Entry) bool) []overlay.Entry {
	var files []overlay.Entry
	entered := map[string]bool{}
	for pending := []overlay.Entry{entry}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch next.State {
		case overlay.Missing:
		case overlay.File, overlay.Uncertain:
			files = append(files, next)
		case overlay.Directory:
			if name, inside := next.Path.InRepo(); inside {
				resolved := repo.Stat(name).Real
				if entered[resolved] {
					continue
				}
				entered[resolved] = true
			}
			for _, child := range slices.Backward(next.Children()) {
				if wanted(child) {
					pending = append(pending, child)
				}
			}
		}
	}
	return files
}

func (c *Cache) fileVars(entry overlay.Entry, layer play.Layer) []play.Var {
	doc, ok := c.Open(entry, uncheckedVars)
	switch {
	case doc == nil:
		return c.unreadFile(entry.Path.Base(), source.Span{}, cmp.Or(entry.Reason, "it cannot be read"), layer)
	case !ok:
		return c.unreadFile(entry.Path.Base(), doc.Span(0, len(doc.Text)).FirstLine(), "it is encrypted", layer)
	case doc.File == nil:
		return c.docVars(doc, entry.Path.Base(), layer)
	}
	return c.vars.Get(varsKey{doc.File, layer}, func() []play.Var { return c.docVars(doc, path.Base(doc.File.Path), layer) })
}

func (c *Cache) docVars(doc *value.Doc, name string, layer play.Layer) []play.Var {
	tree, ok := c.parseOrReport(doc, uncheckedVars)
	reason := "it cannot be read"
	if doc.HasToken(doc.Text) {
		reason = "its text is not known"
	}
	switch {
	case !ok:
	case isSops(tree):
		return c.sopsVars(tree, layer)
	case tree.Kind() == value.Map:
		return Definitions(tree, layer)
	case !tree.IsSet() || tree.Kind() == value.List && tree.IsKnown() && len(tree.Items()) == 0:
		return nil
	case tree.IsKnown():
		c.report(doc, &source.Error{At: tree.Span().FirstLine(), Cause: "it is not a mapping of names to values"}, uncheckedVars)
	}
	return c.unreadFile(name, doc.Span(0, len(doc.Text)).FirstLine(), reason, layer)
}

func (c *Cache) unreadFile(name string, at source.Span, reason string, layer play.Layer) []play.Var {
	gap := source.Gap{At: at, What: "variables file " + cmp.Or(at.Path(), name), Reason: reason}
	if !at.IsZero() {
		c.repo.NoteGap(gap)
	}
	return []play.Var{{At: at, Value: value.NewOpaque(name, at), Layer: layer, Unread: &gap}}
}

func isSops(tree value.Value) bool {
	return tree.Dig("sops", "mac").IsSet() || tree.Dig("sops", "version").IsSet() && strings.Contains(tree.Span().Text(), sopsValue)
}

const sopsValue = "ENC["

// sopsVars returns the variables of a file in which sops has encrypted the values and left the names.
func (c *Cache) sopsVars(tree value.Value, layer play.Layer) []play.Var {
	vars := slices.DeleteFunc(Definitions(tree, layer), func(v play.Var) bool { return v.Name == "sops" })
	for i, v := range vars {
		if at := v.Value.Span(); strings.Contains(at.Text(), sopsValue) {
			vars[i].Value = value.NewOpaque(v.Name, at)
			if strings.HasPrefix(v.Name, "ansible_") {
				c.repo.NoteGap(source.Gap{At: at, What: "the value of " + v.Name, Reason: "it is encrypted"})
			}
		}
	}
	return vars
}

// Definitions returns the variables of a Map. One with no name stands for those whose names are unknown.
func Definitions(mapping value.Value, layer play.Layer) []play.Var {
	if mapping.Kind() != value.Map && mapping.IsSet() && !mapping.IsKnown() {
		return []play.Var{Unreadable("variables", mapping.Span(), layer)}
	}
	vars := slices.Grow([]play.Var(nil), len(mapping.Entries()))
	if mapping.IsOpen() {
		vars = append(vars, Unreadable("variables", mapping.Span(), layer))
	}
	for _, entry := range mapping.Entries() {
		switch {
		case entry.KeyValue.IsSet():
			vars = append(vars, Unreadable("variable", entry.At, layer))
		case entry.Key != "":
			vars = append(vars, play.Var{Name: entry.Key, At: entry.At, Value: mapping.Get(entry.Key), Layer: layer})
		}
	}
	return slices.Clip(vars)
}

// Unreadable returns the Var that stands for unknown text, which may define any variable.
func Unreadable(what string, at source.Span, layer play.Layer) play.Var {
	return Hidden(source.Gap{At: at, What: what, Reason: "the names in it are not known"}, layer)
}

// Hidden returns the Var that stands for whatever a gap may define.
func Hidden(gap source.Gap, layer play.Layer) play.Var {
	return play.Var{At: gap.At, Value: value.NewOpaque(gap.What, gap.At), Layer: layer, Unread: &gap}
}
