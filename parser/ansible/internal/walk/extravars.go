package walk

import (
	"cmp"
	"slices"
	"strings"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/internal/value/yamltree"
	"seamlint/parser/ansible/internal/load"
	"seamlint/parser/ansible/internal/playbook"
)

// extraVars returns a table for each -e, weakest first.
func (w *walker) extraVars() []*playbook.Vars {
	var declared []play.Var
	for _, name := range w.inv.Declared {
		declared = append(declared, play.Var{Name: name, Value: value.NewOpaque(name, source.Span{}), Layer: play.ExtraVar})
	}
	tables := []*playbook.Vars{playbook.NewVars(declared)}
	for _, given := range w.inv.Options.ExtraVars {
		if given.Kind() == value.String && strings.HasPrefix(given.Skeleton("x"), "@") {
			tables = append(tables, w.extraVarsFile(given))
		} else {
			tables = append(tables, playbook.NewVars(w.inlineVars(given)))
		}
	}
	return slices.DeleteFunc(tables, func(table *playbook.Vars) bool { return table == nil })
}

func (w *walker) extraVarsFile(given value.Value) *playbook.Vars {
	_, name, _ := given.Cut("@")
	entry := w.firstFile(name, w.inv.Dir)
	if entry.State != overlay.File {
		w.unresolved(play.NeededVarsFile, name, entry, "")
		return playbook.NewVars([]play.Var{load.Hidden(gapOf(play.NeededVarsFile, name, cmp.Or(entry.Reason, notThere)), play.ExtraVar)})
	}
	w.VarsFiles = append(w.VarsFiles, entry.Path)
	return w.library.Vars(w.inv.Files, entry, play.ExtraVar)
}

func (w *walker) inlineVars(given value.Value) []play.Var {
	if given.Kind() != value.String {
		return load.Definitions(given, play.ExtraVar)
	}
	if text := given.Skeleton("x"); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		tree, err := yamltree.Parse(value.NewDoc(given), yamltree.Ansible)
		if err != nil {
			w.gap("extra variables", value.NewText("in JSON", given.Span()), err.Cause)
			return []play.Var{load.Unreadable("extra variables", given.Span(), play.ExtraVar)}
		}
		return load.Definitions(tree, play.ExtraVar)
	}
	pairs := value.NewMap(playbook.KeyValues(given), given.Span())
	if free := pairs.Get(playbook.RawParams); free.IsSet() && !free.IsKnown() || given.IsOpen() {
		pairs = pairs.Opened()
	}
	return load.Definitions(pairs, play.ExtraVar)
}
