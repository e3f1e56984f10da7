package build

import (
	"cmp"
	"strings"

	"seamlint/internal/handoff"
	"seamlint/internal/handoff/flow"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/reader/shell"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// findIdentities records the keys that the launch finds on the controller.
func (l *launcher) findIdentities() {
	var inJob []*overlay.Written
	if l.Step.Controller().Kind == flow.Hosted {
		// The launch does not read all that is listed here.
		l.walk.Disk.Watch(func() { inJob = l.walk.writtenInJob() })
	}
	l.Identities = handoff.Identities{
		Named: map[value.Path]overlay.Entry{},
		Installed: seq.Filter(inJob, func(file *overlay.Written) bool {
			return (!file.Path.IsKnown() || strings.Contains(string(file.Path), "/.ssh")) && file.Path.Base() != "known_hosts"
		}),
	}
	for _, host := range l.Hosts {
		l.findKey(host.Login.Key, inJob)
	}
	if p := seq.Find(l.RemotePlays(), func(p *play.Play) bool { return len(p.Hosts) == 0 && p.Matches == value.Maybe }); p != nil {
		l.findKey(p.BasicLogin(nil, nil).Key, inJob)
	}
}

// findKey looks a key file up. A job may have written it under another name for its home folder.
func (l *launcher) findKey(key play.Setting, inJob []*overlay.Written) {
	if !key.Value.IsSet() {
		return
	}
	path := key.Path()
	if _, done := l.Identities.Named[path]; done {
		return
	}
	entry := l.walk.Disk.Lookup(path)
	if path.IsKnown() && (entry.State != overlay.File || entry.NotInJob) {
		if alias := seq.Find(inJob, func(file *overlay.Written) bool {
			return file.Path.IsKnown() && handoff.MayBeSameFile(file.Path, path)
		}); alias != nil {
			entry = l.walk.Disk.Lookup(alias.Path)
		}
	}
	if entry.Written != nil {
		entry.Written = new(*entry.Written)
	}
	l.Identities.Named[path] = entry
}

// writtenInJob returns a copy of the latest write to each file that the running job has.
func (w *walk) writtenInJob() []*overlay.Written {
	seen := map[value.Path]bool{}
	var files []*overlay.Written
	for _, file := range w.Disk.Written() {
		if entry := w.Disk.Lookup(file.Path); !seen[file.Path] && !entry.NotInJob {
			seen[file.Path] = true
			files = append(files, new(*cmp.Or(entry.Written, file)))
		}
	}
	return files
}

// addToAgent records ssh-add, with the file that it is given.
func (w *walk) addToAgent(command shell.Command) {
	event := &handoff.Event{Kind: handoff.AddsKey, At: command.At, What: command.Program, Step: command.Step}
	if len(command.Args) == 1 {
		if entry := w.Disk.Lookup(command.Dir.Resolve(command.Args[0])); entry.Written != nil && !entry.NotInJob {
			event.Key = new(*entry.Written)
		}
	}
	w.record(event)
}

// writeKeyPair applies the openssh_keypair module, whose private key is closed unless it is given a mode.
func (w *walk) writeKeyPair(file *overlay.Written, modeGiven bool) {
	public := *file
	public.Path, public.Mode = file.Path+".pub", overlay.Mode{}
	if file.Content, public.Content = overlay.KeyPair(file.At); !modeGiven {
		file.Mode = overlay.Mode{Bits: 0o600, Known: true}
	}
	w.Disk.Write(file)
	w.Disk.Write(&public)
}
