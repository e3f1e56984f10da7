// Package handoff is the model of the handoff from Terraform to Ansible: plain data, and the queries that
// several rules share. Package build makes it. A query that may not know returns a value.Answer, which brings
// its assumptions or its gaps with it.
//
// A finished model is safe for concurrent use, but for Guard. Terraform's arguments and Ansible's variables are
// evaluated on first use, under locks; source.Repo.OrderMatters says when the order of the questions may have shown
// in an answer. Anything else that is worked out on first use belongs in a memo.Once or a memo.Map.
package handoff

import (
	"fmt"
	"runtime/debug"
	"slices"

	"seamlint/internal/handoff/infra"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/source"
	"seamlint/internal/source/memo"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// Model is the handoff of one repository.
type Model struct {
	Repo *source.Repo
	// Roots holds each root module, with no inputs but the user's.
	Roots []*Root
	// Flows holds all that a person or a CI system may start.
	Flows []*Flow
	Followed
	// OnMachine holds the runs on a new machine itself. Their paths are the machine's, and localhost with
	// become is right there, so no rule looks at them.
	OnMachine []*Launch
	// Unfollowed holds what starts Ansible in a way that no reader follows.
	Unfollowed []UnfollowedStart
	// Jobs holds the launches that run in an execution environment.
	Jobs              []*Job
	EnvironmentImages []EnvironmentImage

	Projects *Projects
	// Generated holds what a default apply of each root module writes, which a flow may find in place.
	Generated *overlay.View
	Effects   *Effects
	// Documents holds the files whose commands are there for people to read.
	Documents map[*source.File]bool
	// Evaluated holds the Root for each set of inputs that a root module is given.
	Evaluated memo.Map[*infra.Root, *Root]

	Bugs []Bug
	// Spoilt is set when flows were followed side by side and their order mattered. The model is then unfinished,
	// and a new one must be built with Options.InOrder.
	Spoilt bool

	awaitsBoot  memo.Map[*play.Action, bool]
	writtenKeys memo.Once[[]WrittenKey]
	// Cancel is that of the Options.
	Cancel <-chan struct{}
}

// Followed is what following the flows adds to a model.
type Followed struct {
	// Launches holds every run of Ansible from a controller. One command is here once for each way to reach it.
	Launches []*Launch
	// OutputReads holds every read of Terraform's outputs or state.
	OutputReads []*OutputRead
	// PassedVariables holds every variable that a command or a task gives a root module by name.
	PassedVariables []PassedVariable
	// Gaps holds what the flows could not follow. Launches and roots have gaps of their own too.
	Gaps []source.Gap
}

// UnfollowedStart is a place that starts Ansible and gives no Launch.
type UnfollowedStart struct {
	source.Gap
	// Starter and Playbook are set when another tool, such as Packer, plainly names a playbook of the repository.
	Starter  string
	Playbook overlay.Entry
}

// Bug is a panic in a reader or a rule. The work that it cut short is lost, and the rest goes on.
type Bug struct {
	Where string // "rule key-permissions", "reading deploy.sh"
	Cause string // the panic's value and stack
}

// IsCancelled reports whether the model is no longer wanted. It is then unfinished, and proves nothing.
func (m *Model) IsCancelled() bool {
	select {
	case <-m.Cancel:
		return true
	default:
		return m.Spoilt
	}
}

// Guard runs work, unless the run is cancelled, and reports whether it ended. A panic becomes one of the model's Bugs.
func (m *Model) Guard(where string, work func()) (ended bool) {
	if m.IsCancelled() {
		return false
	}
	defer func() {
		if cause := recover(); cause != nil {
			m.Bugs = append(m.Bugs, Bug{Where: where, Cause: fmt.Sprintf("%v\n%s", cause, debug.Stack())})
		}
	}()
	work()
	return true
}

// InDocument reports whether a place is in documentation, whose commands may be out of date.
func (m *Model) InDocument(at source.Span) bool { return !at.IsZero() && m.Documents[at.File] }

// IsHandWritten reports whether a place is in a committed file that no step writes again.
func (m *Model) IsHandWritten(at source.Span) bool {
	return !at.IsZero() && m.Effects.Writer(value.RepoPath(at.Path())) == nil
}

// RootOf returns the root that makes a machine.
func (m *Model) RootOf(machine *cloud.Machine) *Root {
	return m.Evaluated.Held(machine.Resource.Block.Root)
}

// AllRoots returns each root module, once for each set of inputs that it is evaluated with.
func (m *Model) AllRoots() []*Root {
	var all seq.Set[*Root]
	all.Add(m.Roots...)
	for _, each := range m.Flows {
		all.Add(each.Roots...)
	}
	return all.Items
}

// Secrets returns the values that no output may show.
func (m *Model) Secrets() []value.Value {
	var secrets []value.Value
	for _, root := range m.AllRoots() {
		secrets = append(secrets, root.Secrets()...)
	}
	return secrets
}

// UnreachedRoots returns the root modules that make machines, and for which nothing runs Ansible.
func (m *Model) UnreachedRoots() []*Root {
	return seq.Filter(m.Roots, func(root *Root) bool {
		onItself := slices.ContainsFunc(m.OnMachine, func(launch *Launch) bool { return launch.Roots[0] == root })
		return len(root.Launches) == 0 && !onItself && len(root.Servers()) > 0
	})
}
