// Package source presents a repository as read-only text files. It never leaves the root, opens only
// regular files, and reads each at most once. Paths are relative to the root, with forward slashes.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"seamlint/internal/source/memo"
)

// Options say what discovery covers, and how the root sits in its git work tree.
type Options struct {
	// Exclude holds doublestar globs of paths that discovery skips.
	Exclude []string
	// Named holds paths that are discovered even when excluded or ignored.
	Named []string
	// Prefix is the root's path from git's top level, or "" when they are the same.
	Prefix string
	// OuterIgnores holds ignore files from outside the root, weakest first.
	OuterIgnores []IgnoreFile
	// NoExecuteBit is set where the file system keeps no execute bit.
	NoExecuteBit bool
	// NotCheckedOut holds the files that a sparse checkout leaves out. They exist, and reading one is a gap.
	NotCheckedOut []string
	// Kept holds what earlier runs made of files. With it, a file whose bytes are unchanged is the same *File.
	Kept *memo.Store
}

// Repo is a repository. It is safe for concurrent use.
type Repo struct {
	fsys    fs.FS
	options Options
	absent  absentFiles

	listings    memo.Map[string, listing]
	infos       memo.Map[string, Info]
	files       memo.Map[string, readResult]
	decoded     memo.Map[content, *File]
	ignores     memo.Map[string, []ignoreRule]
	ignoredPath memo.Map[string, bool]
	ignoredDir  memo.Map[string, bool]
	links       memo.Map[string, string]
	discovered  func() []string
	submodules  func() []string

	mu       sync.Mutex
	problems map[string]Problem
	gaps     map[Gap]bool
	firstGap map[Span]Gap
	gapUses  map[Span]gapUse // see WatchOrder

	orderMatters atomic.Bool
}

// New reads the repository in fsys, which should come from os.Root when it is on disk.
func New(fsys fs.FS, options Options) *Repo {
	repo := &Repo{fsys: fsys, options: options, problems: map[string]Problem{}, gaps: map[Gap]bool{}, firstGap: map[Span]Gap{}}
	repo.decoded.KeepIn(options.Kept, "files")
	repo.absent = newAbsentFiles(options.NotCheckedOut)
	repo.discovered = sync.OnceValue(repo.discover)
	repo.submodules = sync.OnceValue(repo.readSubmodules)
	return repo
}

// Kept is where readers keep what they make of a file for later runs. It is nil when there are none.
func (r *Repo) Kept() *memo.Store { return r.options.Kept }

// Prefix is the root's path from git's top level.
func (r *Repo) Prefix() string { return r.options.Prefix }

// Kind is what a path names.
type Kind uint8

// The kinds of path.
const (
	Missing Kind = iota
	Regular
	Directory
	Unreachable // a link out of the root or in a loop, a device or FIFO, or inside a folder that cannot be listed
)

// Info describes a path, with symbolic links followed.
type Info struct {
	Kind  Kind
	Real  string // the path with links resolved
	Cause string // why it is Unreachable
}

type listing struct {
	entries []fs.DirEntry
	err     error
}

func (r *Repo) list(dir string) listing {
	return r.listings.Get(dir, func() listing {
		entries, err := fs.ReadDir(r.fsys, dir)
		return r.absent.addTo(dir, listing{entries, err})
	})
}

// Stat says what a path names.
func (r *Repo) Stat(name string) Info {
	return r.infos.Get(name, func() Info { return r.follow(name) })
}

func (r *Repo) follow(name string) Info {
	at := Info{Kind: Directory, Real: "."}
	pending := strings.Split(name, "/")
	if slash := strings.LastIndexByte(name, '/'); slash > 0 && len(pending) <= MaxDepth {
		if above := r.Stat(name[:slash]); above.Kind == Directory && above.Real == name[:slash] {
			at, pending = above, pending[len(pending)-1:]
		}
	}
	for links := 0; len(pending) > 0; {
		part := pending[0]
		pending = pending[1:]
		switch {
		case part == "" || part == ".":
			continue
		case at.Kind != Directory:
			return Info{Kind: Missing, Real: path.Clean(name)}
		case part == ".." && at.Real == ".":
			return unreachable(name, "it leads out of the repository")
		case part == "..":
			at.Real = path.Dir(at.Real)
			continue
		}
		dir := r.list(at.Real)
		index, found := slices.BinarySearchFunc(dir.entries, part, func(entry fs.DirEntry, want string) int {
			return strings.Compare(entry.Name(), want)
		})
		if !found && dir.err != nil {
			return unreachable(name, "its folder cannot be listed: "+causeOf(dir.err))
		}
		next := child(at.Real, part)
		if !found {
			return Info{Kind: Missing, Real: path.Join(next, path.Join(pending...))}
		}
		switch mode := dir.entries[index].Type(); {
		case mode.IsDir():
			at.Real = next
		case mode.IsRegular():
			at = Info{Kind: Regular, Real: next}
		case mode&fs.ModeSymlink == 0:
			return unreachable(name, "it is not a regular file")
		default:
			target := r.links.Get(next, func() string {
				target, _ := fs.ReadLink(r.fsys, next) // no link has an empty target
				return target
			})
			if links++; links > MaxDepth {
				return unreachable(name, "its symbolic links form a loop")
			}
			if target == "" || path.IsAbs(target) {
				return unreachable(name, "it leads out of the repository")
			}
			pending = append(strings.Split(target, "/"), pending...)
		}
	}
	return at
}

// child is path.Join for a clean folder and a plain name.
func child(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

func unreachable(name, cause string) Info {
	return Info{Kind: Unreachable, Real: path.Clean(name), Cause: cause}
}

// IsFile reports whether a path names a regular file.
func (r *Repo) IsFile(name string) bool { return r.Stat(name).Kind == Regular }

// IsDir reports whether a path names a directory.
func (r *Repo) IsDir(name string) bool { return r.Stat(name).Kind == Directory }

// Executable reports whether a file has its execute bit, and whether that can be known.
func (r *Repo) Executable(name string) (executable, known bool) {
	info := r.Stat(name)
	if info.Kind != Regular || r.options.NoExecuteBit || r.absent.has(info.Real) {
		return false, false
	}
	stat, err := fs.Stat(r.fsys, info.Real)
	if err != nil {
		return false, false
	}
	return stat.Mode()&0o111 != 0, true
}

// ReadDir returns the sorted names in a directory, ignored ones too.
func (r *Repo) ReadDir(dir string) []string {
	info := r.Stat(dir)
	if info.Kind != Directory {
		return nil
	}
	entries := r.list(info.Real).entries
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

type content struct{ path, raw string }

type readResult struct {
	file *File
	err  *Error
}

// Read returns a file. Every path to one file gives the same *File.
func (r *Repo) Read(name string) (*File, *Error) {
	info := r.Stat(name)
	key := info.Real
	if info.Kind == Missing || info.Kind == Unreachable {
		key = "/" + name // "gone/../f" is missing, though it cleans to a file that is not
	}
	result := r.files.Get(key, func() readResult {
		raw, err := r.readRaw(info)
		if err != nil {
			return readResult{err: &Error{At: NewFile(info.Real, nil).All(), Cause: causeOf(err)}}
		}
		text := content{info.Real, raw}
		return readResult{file: r.decoded.Get(text, func() *File { return newFile(text.path, text.raw) })}
	})
	return result.file, result.err
}

func (r *Repo) readRaw(info Info) (string, error) {
	switch info.Kind {
	case Missing:
		return "", errors.New("it does not exist")
	case Directory:
		return "", errors.New("it is a directory")
	case Unreachable:
		return "", errors.New(info.Cause)
	case Regular:
	}
	if r.absent.has(info.Real) {
		return "", errors.New(notCheckedOut)
	}
	file, err := r.fsys.Open(info.Real)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	stat, err := file.Stat()
	if err != nil {
		return "", err
	}
	if stat.Size() > MaxFileSize {
		return "", fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	raw := make([]byte, stat.Size())
	_, err = io.ReadFull(file, raw)
	return unsafe.String(unsafe.SliceData(raw), len(raw)), err // nothing else holds the bytes
}

// Head returns up to size bytes from the start of a regular file, decoded, to tell its kind cheaply.
func (r *Repo) Head(name string, size int) string {
	info := r.Stat(name)
	if info.Kind != Regular || r.absent.has(info.Real) {
		return ""
	}
	file, err := r.fsys.Open(info.Real)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	raw := make([]byte, size)
	count, _ := io.ReadFull(file, raw) // a short file is not a fault
	text, _ := decode(string(raw[:count]))
	return text
}

// causeOf drops the operation and path, which the location already gives.
func causeOf(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}
