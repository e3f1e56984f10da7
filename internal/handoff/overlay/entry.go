package overlay

import (
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// State is what a path holds.
type State uint8

// The states of a path.
const (
	Uncertain State = iota // it may exist: unknown, outside, ignored, in a submodule, or perhaps generated
	Missing                // it provably does not exist
	File
	Directory
)

// Entry is the result of a lookup.
type Entry struct {
	Path    value.Path
	State   State
	Written *Written // set when the file is generated
	Reason  string   // why it is Uncertain
	// NotInJob is set in a pipeline job that starts afresh, for a path that neither its checkout nor its steps
	// provide, whatever State says of other machines.
	NotInJob bool

	view *View
}

// Doc returns the text of a File. Doc.File is set for a committed one, so that its parse can be cached.
func (e Entry) Doc() (*value.Doc, *source.Error) {
	if e.Written != nil {
		return value.NewDoc(e.Written.Content.OrOpaque(e.Path.Base(), e.Written.At)), nil
	}
	name, inside := e.Path.InRepo()
	if !inside {
		return nil, &source.Error{Cause: e.Reason}
	}
	file, err := e.view.Repo.Read(name)
	if err != nil {
		return nil, err
	}
	return value.FileDoc(file), nil
}

// Content returns the text of a File, or an unknown when there is none to be had.
func (e Entry) Content() value.Value {
	if e.Written != nil && e.Written.Content.IsSet() {
		return e.Written.Content
	}
	if doc, err := e.Doc(); err == nil {
		return doc.Slice(0, len(doc.Text))
	}
	return value.NewOpaque(e.Path.Base(), source.Span{})
}

// Executable reports whether a File has its execute bit.
func (e Entry) Executable() value.Truth {
	if e.Written != nil {
		if !e.Written.Mode.Known {
			return value.Maybe
		}
		return value.TruthOf(e.Written.Mode.Bits&0o111 != 0)
	}
	for layer := e.view; layer != nil; layer = layer.base {
		for changed := range layer.chmods {
			if changed.MayEqual(e.Path) || e.Path.Under(changed) {
				return value.Maybe
			}
		}
	}
	name, _ := e.Path.InRepo()
	if executable, known := e.view.Repo.Executable(name); known {
		return value.TruthOf(executable)
	}
	return value.Maybe
}

// Children returns what a Directory holds, committed or written, sorted by name.
func (e Entry) Children() []Entry { return e.view.Children(e.Path) }

// IsUnreachable reports whether the path is in the repository and names what may not be opened, such as a
// link out of it. Doc then says why.
func (e Entry) IsUnreachable() bool {
	name, inside := e.Path.InRepo()
	return e.State == Uncertain && inside && e.view != nil && e.view.Repo.Stat(name).Kind == source.Unreachable
}
