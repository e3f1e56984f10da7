package handoff

import (
	"iter"
	"path"
	"slices"
	"strings"

	"seamlint/internal/handoff/flow"
	"seamlint/internal/handoff/infra"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/reader/ssh"
	"seamlint/internal/source"
	"seamlint/internal/source/memo"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// Launch is one run of Ansible.
type Launch struct {
	At      source.Span
	Step    flow.Step
	Options play.Options
	*play.Run
	Model *Model
	Flow  *Flow
	// Inferred is set for a playbook that nothing starts: someone runs it by hand.
	Inferred bool
	// AdHoc is set when the command is `ansible`, which has no playbook.
	AdHoc bool
	// ByNavigator is set when the command is `ansible-navigator run`.
	ByNavigator bool
	// Rivals is set when the repository shows several readings of such a run. This launch is one of them.
	Rivals *Rivals
	// During and Resource are set when it runs inside an apply.
	During   *Event
	Resource *infra.Resource
	// NeededAtPlan holds the files that its provider looks for when Terraform validates the configuration.
	NeededAtPlan []value.Value
	// Job is set when an AWX job template starts it.
	Job *Job
	// Roots holds the root modules whose machines it may be for.
	Roots []*Root
	// Hosts holds the known hosts that its remote plays target, and HostOf finds each by its inventory entry.
	Hosts  []*Host
	HostOf map[*play.Host]*Host
	// Before holds the events that come before it, and Performed those of its own tasks on the controller.
	Before     History
	Performed  map[*play.Task][]*Event
	Identities Identities
	// Connections holds the ways in which it first reaches its hosts.
	Connections []*FirstConnection
	// UnloadedConfig is set when it relies on an ansible.cfg that it does not load. Run then shows what it
	// would do with that file, so that the consequences are not reported as faults of their own.
	UnloadedConfig *UnloadedConfig
	// MissesConfig says whether it does, once all flows have noted their gaps. It is nil when there is no such file.
	MissesConfig func() value.Answer
	// Unseen holds the files that it names and that are neither seen to be there nor in Missing.
	Unseen []Lack
	Slips  ShellSlips
	// Used holds the generated files that it reads.
	Used []*overlay.Written
	// InventoryReads holds the reads of Terraform's results by its inventory's scripts and plugins, and
	// ScriptOutput what each script prints.
	InventoryReads []*OutputRead
	ScriptOutput   map[value.Path]value.Value
	// Core is the ansible-core that runs it: the configured one, the one that its flow installs, or the one
	// that the nearest folder pins. It is nil when nothing says.
	Core *CorePin
	// Parallelism is the -parallelism of the apply that it follows, or else of any apply of its root module.
	Parallelism value.Value
	// HomeSSHConfig is ~/.ssh/config as the launch finds it.
	HomeSSHConfig overlay.Entry

	// These are worked out on first use.
	sshConfigs        memo.Map[value.Path, *ssh.Config]
	prepares          memo.Map[*Preparation, value.Answer]
	ownSSHTask        memo.Once[*play.Task]
	taskConfiguresSSH memo.Once[value.Answer]
	unreadPlays       memo.Once[value.Answer]
	unreadTasks       memo.Once[value.Answer]
	playbookDir       memo.Once[value.Path]
}

// Rivals is the readings of one run, of which one is right. A fault counts only when all of them have it.
type Rivals struct {
	source.Gap
	Launches []*Launch
}

// UnloadedConfig is an ansible.cfg beside the playbook that a launch relies on and does not load.
type UnloadedConfig struct {
	Path value.Path
	// WorldWritable is set when it lies in the working directory, and Ansible ignores it for that folder's mode.
	WorldWritable bool
	// Relied holds the settings that nothing else gives the launch.
	Relied []play.ConfigEntry
}

// CorePin is the oldest ansible-core that the repository allows itself.
type CorePin struct {
	Version string // "2.18"
	At      source.Span
	// Exact is set when it allows no later one either.
	Exact bool
}

// Assumed returns what the launch's flags and inventory rest on.
func (l *Launch) Assumed() value.Assumptions {
	if l.Inferred {
		return l.Step.Assumed | value.RunByHand
	}
	return l.Step.Assumed
}

// AssumedFolder returns what the launch's working directory rests on.
func (l *Launch) AssumedFolder() value.Assumptions {
	if l.Inferred {
		return value.RunByHand
	}
	step := l.Step
	step.At = l.At
	return l.Model.AssumedFolder(step)
}

// AssumedFolder returns what a step's working directory rests on.
func (m *Model) AssumedFolder(step flow.Step) value.Assumptions {
	if step.DirGuessed && !m.InDocument(step.At) {
		return value.ScriptFolder
	}
	return 0
}

// Chained reports whether the launch follows an apply with no person in between.
func (l *Launch) Chained() bool { return l.Before.ThroughApply > l.Before.ThroughGate }

// IsManual reports whether a person types the command, and so may start elsewhere or add to it.
func (l *Launch) IsManual() bool { return l.Inferred || l.Flow.IsDocument() }

// InTutorial reports whether the launch is in a document other than a README. Tutorials and notes show
// commands that were never meant to run as they stand.
func (l *Launch) InTutorial() bool {
	return l.Model.InDocument(l.At) && !strings.HasPrefix(strings.ToLower(path.Base(l.At.Path())), "readme")
}

// IsIllustration reports whether the launch is a document's command for a playbook that the repository does not
// have, which leaves nothing to check.
func (l *Launch) IsIllustration() bool {
	return l.Model.InDocument(l.At) && !slices.ContainsFunc(l.Playbooks, func(playbook overlay.Entry) bool { return playbook.State == overlay.File })
}

// ComesAfter reports whether Terraform's graph puts a block before the launch, which is inside an apply.
func (l *Launch) ComesAfter(block *infra.Block) bool {
	return block == l.Resource.Block || block.Root.Precedes(block, l.Resource.Block)
}

// PlaybookDir is the folder of the first playbook, or else the working directory.
func (l *Launch) PlaybookDir() value.Path {
	return l.playbookDir.Get(func() value.Path {
		if len(l.Options.Playbooks) > 0 {
			if dir := l.Step.Dir.ResolveHome(l.Options.Playbooks[0]).Dir(); dir.IsKnown() {
				return dir
			}
		}
		return l.Step.Dir
	})
}

// Project is the folder of the project that the launch's playbook is in.
func (l *Launch) Project() string {
	dir, _ := l.PlaybookDir().InRepo()
	return l.Model.Projects.FolderOf(dir)
}

// Places returns every place that takes part in the launch, its own first.
func (l *Launch) Places() []source.Span {
	var places seq.Set[source.Span]
	places.Add(l.At)
	for _, p := range l.Plays {
		places.Add(p.At)
	}
	for _, inventory := range l.Inventory.Sources {
		places.Add(l.SourceAt(inventory))
	}
	for _, root := range l.Roots {
		places.Add(root.At)
	}
	for _, machine := range l.Machines() {
		places.Add(machine.Resource.Block.Header)
	}
	return slices.DeleteFunc(places.Items, source.Span.IsZero)
}

// Tasks yields every task of every play.
func (l *Launch) Tasks() iter.Seq[*play.Task] {
	return func(yield func(*play.Task) bool) {
		for _, p := range l.Plays {
			for _, task := range p.Tasks {
				if !yield(task) {
					return
				}
			}
		}
	}
}

// AnyTask says whether some task passes a test. A playbook that is not read may hold one.
func (l *Launch) AnyTask(passes func(*play.Task) value.Answer) value.Answer {
	found := l.UnreadPlays()
	for task := range l.Tasks() {
		if found = found.Or(passes(task)); found.IsYes() {
			break
		}
	}
	return found
}

// LocalTask is a task that a keyword sends to the controller.
type LocalTask struct {
	Play *play.Play
	Task *play.Task
	Exec play.Exec
	// For is one of the hosts that it runs for, or nil when they are not known.
	For *play.Host
}

// LocalTasks yields those that run a module, once for each class of host.
func (l *Launch) LocalTasks(yield func(LocalTask) bool) {
	for _, p := range l.Plays {
		sent := seq.Filter(p.Tasks, func(task *play.Task) bool { return task.SentToController })
		for _, host := range p.Samples() {
			for _, task := range sent {
				exec := p.Exec(host, task)
				if exec.OnController == value.Yes && exec.RunsModule && !exec.PlacedBy.Layer.IsVariable() && !yield(LocalTask{p, task, exec, host}) {
					return
				}
			}
		}
	}
}
