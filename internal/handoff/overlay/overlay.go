// Package overlay lays the files that Terraform and scripts write over the repository.
package overlay

import (
	"cmp"
	"io/fs"
	"slices"

	"golang.org/x/text/unicode/norm"

	"seamlint/internal/handoff/infra"
	"seamlint/internal/source"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// Written is a file that a tool writes, or a directory that it fills.
type Written struct {
	Path    value.Path
	Content value.Value // text, perhaps partly or wholly unknown
	At      source.Span // the resource's header, or the command
	Name    value.Value // the path as it was written
	Mode    Mode
	// Tree marks a directory whose contents are unknown, as after `git clone` or an artifact download.
	Tree bool
	// Resource is the Terraform resource that writes it, itself or through a provisioner.
	Resource *infra.Resource
	// CopyOf is the file that it was copied, moved or linked from.
	CopyOf value.Path
}

// Mode is the permission bits of a written file, after the umask.
type Mode struct {
	Bits  fs.FileMode
	Known bool
	At    source.Span // what sets it; nowhere when it is a default
	Value value.Value // as it was written
}

// DefaultUmask is what a tool runs under when the repository sets no umask.
const DefaultUmask fs.FileMode = 0o022

// View is the repository with the files written so far. Once nothing changes it, it may be read concurrently.
type View struct {
	Repo *source.Repo

	base    *View // what was written before this flow began; never changed through this view
	all     []*Written
	byPath  map[value.Path]*Written
	inDir   map[value.Path][]value.Path
	inexact seq.Set[inexactWrite]
	chmods  map[value.Path]Mode
	made    map[value.Path]bool
	removed map[value.Path]bool
	awaited map[value.Path]bool
	doubts  map[value.Path]Doubt
	used    *[]*Written
	job     *jobDisk
	// clones holds the folders that git has filled, and copies those that are known to hold this repository.
	clones, copies []value.Path

	inexactUnder map[value.Path]bool
	footprint    *Footprint
}

// inexactWrite is a write to a tree, or to a path with unknown parts.
type inexactWrite struct {
	path value.Path
	tree bool
}

// New returns a view in which nothing is written yet.
func New(repo *source.Repo) *View {
	return &View{
		Repo:    repo,
		byPath:  map[value.Path]*Written{},
		inDir:   map[value.Path][]value.Path{},
		chmods:  map[value.Path]Mode{},
		made:    map[value.Path]bool{},
		removed: map[value.Path]bool{},
		awaited: map[value.Path]bool{},

		inexactUnder: map[value.Path]bool{},
	}
}

// Fork returns a view that starts as this one, and whose changes this one does not see.
func (v *View) Fork() *View {
	fork := New(v.Repo)
	fork.base = v
	return fork
}

func (v *View) written(path value.Path) *Written {
	if v == nil || path == "" {
		return nil
	}
	return cmp.Or(v.byPath[path], v.base.written(path))
}

func (v *View) writtenIn(dir value.Path) []value.Path {
	if v == nil {
		return nil
	}
	return slices.Concat(v.inDir[dir], v.base.writtenIn(dir))
}

// fills reports whether a file with a known path is written in a directory, at any depth.
func (v *View) fills(dir value.Path) bool {
	return v != nil && (len(v.inDir[dir]) > 0 || v.base.fills(dir))
}

// Write lays a file over the view, in place of any earlier one at its path.
func (v *View) Write(file *Written) {
	v.job.add(file.Path, file.Tree)
	v.lay(file)
}

func (v *View) lay(file *Written) {
	v.all = append(v.all, file)
	delete(v.removed, file.Path)
	if file.Tree || !file.Path.IsKnown() {
		v.inexact.Add(inexactWrite{file.Path, file.Tree})
	}
	if file.Tree {
		return
	}
	if !file.Path.IsKnown() {
		v.noteInexact(file.Path)
	}
	_, listed := v.byPath[file.Path]
	v.byPath[file.Path] = file
	for child := file.Path; !listed && child.IsKnown() && child != child.Dir(); child = child.Dir() {
		_, listed = v.inDir[child.Dir()]
		v.inDir[child.Dir()] = append(v.inDir[child.Dir()], child)
	}
}

// Chmod sets the mode of the files that a path may name.
func (v *View) Chmod(path value.Path, mode Mode) {
	v.chmods[path] = mode
	if inherited := v.base.written(path); inherited != nil && v.byPath[path] == nil {
		v.lay(new(*inherited))
	}
	if file := v.byPath[path]; file != nil {
		file.Mode = mode
		return
	}
	for _, file := range v.all {
		if file.Path.MayEqual(path) {
			file.Mode = mode
		}
	}
}

// Chmods returns the last mode that was set on each path through this view.
func (v *View) Chmods() map[value.Path]Mode { return v.chmods }

// MakeDir records a directory that a step makes, and those above it. It is no longer Missing, though what
// fills it is not known.
func (v *View) MakeDir(path value.Path) {
	v.job.add(path, false)
	for v.made[path] = true; path.IsKnown() && !v.made[path.Dir()]; path = path.Dir() {
		v.made[path.Dir()] = true
	}
}

// Await records that a step polls for a file until it is there.
func (v *View) Await(path value.Path) { v.awaited[path] = true }

// Awaited reports whether a step has polled for a file.
func (v *View) Awaited(path value.Path) bool { return v.awaited[path] }

// Made reports whether a step made the directory.
func (v *View) Made(path value.Path) bool { return v.made[path] }

// Remove records that a step deletes a file, so that the next write starts afresh. Lookup still finds the
// file, since the step may not run.
func (v *View) Remove(path value.Path) { v.removed[path] = true }

// Removed reports whether a file was deleted since it was last written.
func (v *View) Removed(path value.Path) bool { return v.removed[path] }

// Written returns every write to this view, in order.
func (v *View) Written() []*Written { return v.all }

// Watch runs work and returns the written files that it looked up.
func (v *View) Watch(work func()) []*Written {
	var used []*Written
	outer := v.used
	v.used = &used
	defer func() { v.used = outer }()
	work()
	return used
}

// Lookup says what a path holds. A generated file beats a committed copy, except in a job that has only the copy.
func (v *View) Lookup(path value.Path) Entry {
	entry := v.lookup(path)
	v.footprint.note(question{path, askedLookup}, answer{yes: entry.NotInJob, state: entry.State, reason: entry.Reason})
	v.footprint.noteContents(entry.Written != nil)
	return entry
}

func (v *View) lookup(path value.Path) Entry {
	entry := Entry{Path: path, view: v, NotInJob: v.job.lacks(v.Repo, path)}
	if file := v.written(path); file != nil && !v.job.hasOnlyCommitted(v.Repo, path) {
		if v.used != nil && !slices.Contains(*v.used, file) {
			*v.used = append(*v.used, file)
		}
		entry.State, entry.Written = File, file
		return entry
	}
	name, inside := path.InRepo()
	info := source.Info{}
	if inside {
		info = v.Repo.Stat(name)
	}
	switch {
	case info.Kind == source.Regular:
		entry.State = File
	case info.Kind == source.Directory || v.fills(path):
		entry.State = Directory
	case !path.IsKnown():
		entry.Reason = "its path is not known"
	case !inside:
		entry.Reason = "it is outside the repository"
	case info.Kind == source.Unreachable:
		entry.Reason = info.Cause
	case v.Repo.InSubmodule(info.Real):
		entry.Reason = "it is in a submodule"
	case v.Repo.Ignored(name) || v.Repo.Ignored(info.Real) || v.Repo.IgnoredAsDir(name):
		entry.Reason = "git ignores it"
	case v.made[path] || v.MayWrite(path):
		entry.Reason = "an earlier step may write it"
	case v.hasOtherSpelling(name):
		entry.Reason = "a file's name differs only in how its accents are encoded, which only some systems ignore"
	default:
		entry.State = Missing
	}
	return entry
}

// hasOtherSpelling reports whether a name exists in another Unicode normal form. Terraform composes every
// string, and macOS takes both forms for one name.
func (v *View) hasOtherSpelling(name string) bool {
	return slices.ContainsFunc([]string{norm.NFC.String(name), norm.NFD.String(name)}, func(other string) bool {
		return other != name && v.Repo.Stat(other).Kind != source.Missing
	})
}

// Holds reports whether a path is a File or a Directory. Unlike Lookup, it does not work out why not.
func (v *View) Holds(path value.Path) bool {
	holds := v.holds(path)
	v.footprint.note(question{path, askedHolds}, answer{yes: holds})
	return holds
}

func (v *View) holds(path value.Path) bool {
	if v.written(path) != nil || v.fills(path) {
		return true
	}
	name, inside := path.InRepo()
	if !inside {
		return false
	}
	kind := v.Repo.Stat(name).Kind
	return kind == source.Regular || kind == source.Directory
}

// MayWrite reports whether a write to a tree, or to a path that is not wholly known, may make this path.
func (v *View) MayWrite(path value.Path) bool {
	if v.base != nil && v.base.MayWrite(path) {
		return true
	}
	return slices.ContainsFunc(v.inexact.Items, func(write inexactWrite) bool {
		for at := path; !write.path.MayEqual(at); at = at.Dir() {
			if !write.tree || !at.IsKnown() || at == at.Dir() {
				return false
			}
		}
		return true
	})
}

// WritesTree reports whether a step of this flow fills a folder with files that are not known.
func (v *View) WritesTree(dir value.Path) bool {
	return slices.Contains(v.inexact.Items, inexactWrite{dir, true})
}

// Children returns what a directory holds, committed or written, sorted by name.
func (v *View) Children(dir value.Path) []Entry {
	paths := v.ChildPaths(dir)
	entries := make([]Entry, len(paths))
	for i, path := range paths {
		entries[i] = v.Lookup(path)
	}
	return entries
}

// ChildPaths returns the paths of those.
func (v *View) ChildPaths(dir value.Path) []value.Path {
	var paths []value.Path
	if name, inside := dir.InRepo(); inside {
		children := v.Repo.ReadDir(name)
		paths = slices.Grow(paths, len(children))
		for _, child := range children {
			paths = append(paths, dir.Join(child))
		}
	}
	if v.WritesUnder(dir) || !dir.IsKnown() {
		paths = append(paths, v.writtenChildren(dir)...)
		slices.Sort(paths)
		paths = slices.Compact(paths)
	}
	return paths
}

func (v *View) writtenChildren(dir value.Path) []value.Path {
	paths := v.writtenIn(dir)
	for layer := v; layer != nil; layer = layer.base {
		for _, write := range layer.inexact.Items {
			if !write.tree && write.path.Filled("x").Dir() == dir {
				paths = append(paths, write.path)
			}
		}
	}
	return paths
}
