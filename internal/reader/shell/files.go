package shell

import (
	"io/fs"
	"slices"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

func (sh *shell) files() *overlay.View { return sh.world.Files() }

func (sh *shell) resolve(name value.Value) value.Path {
	sh.spend(len(sh.dir) + min(name.Size(), maxPath))
	if len(sh.dir)+name.Size() > maxPath {
		return ""
	}
	return sh.files().Original(sh.dir.Resolve(name))
}

func (sh *shell) lookupFile(name value.Value) overlay.Entry {
	entry := sh.files().Lookup(sh.resolve(name))
	if entry.State != overlay.File {
		sh.spend(4 * segmentCost * sh.inexact)
	}
	if sh.probe != nil && sh.isGuessed(name) {
		sh.probe.note(name.KnownText(), entry.Path)
	}
	return entry
}

// require tells the World of a path that a command needs and may not find, unless the script allows for failure.
func (sh *shell) require(what NeedKind, name value.Value, entry overlay.Entry, at source.Span) {
	lacking := entry.State == overlay.Missing || entry.NotInJob
	if lacking && !sh.tested && sh.ignored.IsZero() && !sh.files().DoubtOf(entry.Path).Tested && !sh.files().Made(entry.Path) {
		sh.world.Lacks(Need{Step: sh.step(at), What: what, Named: name, Entry: entry})
	}
}

// requireFolder is require for the folder of a file that is written.
func (sh *shell) requireFolder(name value.Value, file overlay.Entry, at source.Span) {
	if file.Path.IsKnown() && (file.State != overlay.File || file.NotInJob) {
		sh.require(NeededFolder, name, sh.files().Lookup(file.Path.Dir()), at)
	}
}

// read returns the text of a file, or of the standard input.
func (sh *shell) read(name value.Value) value.Value {
	switch name.KnownText() {
	case "-", "/dev/stdin":
		return sh.stdin.peek().OrOpaque("input", name.Span())
	case "/dev/null":
		return value.NewText("", name.Span())
	}
	entry := sh.lookupFile(name)
	sh.require(NeededInput, name, entry, name.Span())
	if entry.State != overlay.File {
		return value.NewOpaque("text of "+entry.Path.String(), name.Span())
	}
	return entry.Content()
}

func (sh *shell) put(file *overlay.Written) {
	sh.record(file)
	if !file.Tree {
		sh.replaced = append(sh.replaced, file.Path)
	}
}

func (sh *shell) record(file *overlay.Written) {
	sh.spend(4 * segmentCost)
	if file.Tree || !file.Path.IsKnown() {
		sh.inexact++
	}
	sh.files().Write(file)
}

// existing looks a file up, and finds nothing where one was removed.
func (sh *shell) existing(name value.Value) overlay.Entry {
	entry := sh.lookupFile(name)
	if sh.files().Removed(entry.Path) {
		return overlay.Entry{Path: entry.Path, State: overlay.Missing}
	}
	return entry
}

// modeOf returns the mode of a file. Git checks one out as 0644 or 0755.
func modeOf(entry overlay.Entry) overlay.Mode {
	switch {
	case entry.Written != nil:
		return entry.Written.Mode
	case entry.State != overlay.File || entry.Executable() == value.Maybe:
		return overlay.Mode{}
	case entry.Executable() == value.Yes:
		return overlay.Mode{Bits: 0o755, Known: true}
	}
	return overlay.Mode{Bits: 0o644, Known: true}
}

const newFileMode fs.FileMode = 0o666

// write does what a redirection does.
func (sh *shell) write(name, content value.Value, appends bool, at source.Span) {
	if text := name.Skeleton(mask); text == "" || isDevice(text) {
		return
	}
	old := sh.existing(name)
	sh.requireFolder(name, old, at)
	if watcher, ok := sh.world.(Watcher); ok {
		watcher.Writes(old.Path, content, at)
	}
	file := &overlay.Written{Path: old.Path, Name: name, Content: content, At: at, Mode: modeOf(old)}
	if old.State != overlay.File && (!appends || old.State == overlay.Missing) {
		file.Mode = overlay.Mode{Bits: newFileMode &^ sh.umask, Known: true}
	}
	if !appends {
		sh.put(file)
		return
	}
	if old.Written != nil {
		file.At, file.Name, file.Resource = old.Written.At, old.Written.Name, old.Written.Resource
	}
	sh.extend(file, old)
	sh.record(file)
}

// extend puts the text of the old file before that of the new. A run of appends shares one slice.
func (sh *shell) extend(file *overlay.Written, old overlay.Entry) {
	var before value.Value
	switch old.State {
	case overlay.File:
		before = old.Content()
	case overlay.Uncertain:
		before = unknownLines(old.Path, file.At)
	default:
	}
	segments, owned := sh.appended[old.Written]
	if delete(sh.appended, old.Written); !owned {
		segments = slices.Clone(before.Segments())
		sh.spend(len(segments) * segmentCost)
	}
	open := sh.repeats || before.IsOpen() || file.Content.IsOpen()
	segments = append(segments, file.Content.Segments()...)
	sh.spend(len(segments))
	if len(segments) > maxPieces || before.Size()+file.Content.Size() > source.MaxFileSize {
		file.Content = tooCostly(file.At)
		return
	}
	sh.appended[file] = segments
	if file.Content = value.NewString(slices.Clip(segments), file.At); open {
		file.Content = file.Content.Opened()
	}
}

func unknownLines(path value.Path, at source.Span) value.Value {
	return value.Concat(at, value.NewOpaque("text of "+path.String(), at), newline)
}

func (sh *shell) touch(name value.Value, at source.Span) {
	switch entry := sh.existing(name); entry.State {
	case overlay.Missing:
		sh.write(name, value.NewText("", at), false, at)
	case overlay.Uncertain:
		sh.write(name, unknownLines(entry.Path, at), false, at)
	default:
	}
}

// rewrite changes the text of a file in place.
func (sh *shell) rewrite(name, content value.Value, at source.Span) {
	old := sh.existing(name)
	file := overlay.Written{Path: old.Path, Name: name, At: at, Mode: modeOf(old)}
	if old.Written != nil {
		file = *old.Written
	}
	file.Content = content
	sh.put(&file)
}

// fileCommand runs a program whose whole effect is on files.
func (sh *shell) fileCommand(c call) (result status, modelled bool) {
	switch c.name {
	case "cp", "mv", "ln", "install":
		sh.copyFiles(c, parseOptions(c.args, "-t --target-directory -S -m --mode -o --owner -g --group"))
	case "chmod":
		sh.chmod(c)
	case "find":
		sh.chmodFound(c)
		return result, false
	case "tee":
		o, text := parseOptions(c.args, ""), sh.inputOf(nil, c.at)
		for _, name := range o.operands {
			sh.write(name, text, o.has("-a", "--append"), c.at)
		}
		sh.print(text)
	case "touch":
		for _, name := range parseOptions(c.args, "-d -r -t").operands {
			sh.touch(name, c.at)
		}
	case "mkdir":
		for _, name := range parseOptions(c.args, "-m --mode").operands {
			sh.files().MakeDir(sh.resolve(name))
		}
	default:
		return result, false
	}
	return expected, true
}
