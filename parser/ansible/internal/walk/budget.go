package walk

import (
	"fmt"

	"seamlint/internal/source"
	"seamlint/internal/value"
)

// A file is free the first time that it is followed. These bound the tasks of files that are followed again,
// which a diamond of includes doubles at each level.
const (
	playRepeats = 20_000
	runRepeats  = 100_000
	playCost    = 50 // of a play, in tasks
)

// maxPlayed bounds the plays of a run and the hosts of each, together.
const maxPlayed = 500_000

var (
	tooDeep     = fmt.Sprintf("it is nested deeper than the limit of %d", source.MaxDepth)
	tooRepeated = fmt.Sprintf("it is included too many times: the limit is %d repeated tasks in a play, and %d in a run", playRepeats, runRepeats)
	tooPlayed   = fmt.Sprintf("they are past the budget for plays and their hosts, which is %d", maxPlayed)
)

// allow charges for following something again, in the run and, unless that is nil, in a play.
func (w *walker) allow(identity string, cost int, in *playWalker) bool {
	last, again := w.followedIn[identity]
	w.followedIn[identity] = in
	if in != nil && last == in && !in.again.Spend(cost) {
		return false
	}
	return !again || w.repeats.Spend(cost)
}

// identity is the same for every path to one file or directory.
func (w *walker) identity(path value.Path) string {
	if name, inside := path.InRepo(); inside {
		return w.library.Repo.Stat(name).Real
	}
	return string(path)
}

// refusal says why something may not be followed once more, or is empty.
func (w *walker) refusal(identity string, cost int, in *playWalker) string {
	switch {
	case len(w.active) >= source.MaxDepth:
		return tooDeep
	case !w.allow(identity, cost, in):
		return tooRepeated
	}
	return ""
}
