package handoff

import (
	"iter"
	"slices"

	"seamlint/internal/handoff/play"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/reader/guest"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// Preparation is a change to a machine that would make up for something that its image lacks.
type Preparation struct {
	// BySetup and ByTask tell the provisioners and the tasks that may make it.
	BySetup func(guest.Setup) bool
	ByTask  func(*play.Task) bool
}

// Prepared says whether a machine is changed before a task reaches it: by a provisioner, a command, an earlier
// task of the launch, or another launch that can come first. What they do is not followed, so it is never yes.
func (c *FirstConnection) Prepared(machine *cloud.Machine, before *play.Task, change *Preparation) value.Answer {
	l, root := c.Launch, c.Launch.Model.RootOf(machine)
	for _, setup := range slices.Concat(root.Provisioned[machine], root.Provisioned[nil]) {
		if setup.Uncertain() || change.BySetup(setup) {
			return preparedAt(setup.At)
		}
	}
	for _, past := range c.Histories {
		for _, event := range past.latest {
			switch event.Kind {
			case Unread:
				return value.Undecided(event.Gap)
			case Prepares:
				return preparedAt(event.At)
			default:
			}
		}
	}
	if event := l.Model.Effects.prepared[root.Dir]; event != nil && c.Apply == nil {
		return preparedAt(event.At) // a person may have run that flow first
	}
	for earlier := range l.Tasks() {
		if earlier == before {
			break
		}
		if change.ByTask(earlier) {
			return preparedAt(earlier.At)
		}
	}
	for other := range c.launchesBefore(root) {
		if makes := other.prepares.Get(change, func() value.Answer { return other.mayMake(change) }); !makes.IsNo() {
			return makes
		}
	}
	return value.Fact(false)
}

func (l *Launch) mayMake(change *Preparation) value.Answer {
	if unread := l.UnreadPlays(); !unread.IsNo() {
		return unread
	}
	for task := range l.Tasks() {
		if task.IsUnread() {
			return l.UnreadTask(task)
		} else if change.ByTask(task) {
			return preparedAt(task.At)
		}
	}
	return value.Fact(false)
}

func preparedAt(at source.Span) value.Answer {
	return value.Undecided(source.Gap{At: at, What: "what this does to the machine", Reason: "it may add a user, sudo or Python first"})
}

// launchesBefore yields the launches that can reach a root's machines before this one does.
func (c *FirstConnection) launchesBefore(root *Root) iter.Seq[*Launch] {
	return func(yield func(*Launch) bool) {
		if c.Apply == nil {
			for _, other := range root.Launches {
				if other.Title() != c.Launch.Title() && !yield(other) {
					return
				}
			}
			return
		}
		for event := range c.EventsBefore {
			if event.Kind == Launched && !yield(event.Launch) {
				return
			}
		}
	}
}

// AwaitsBoot says whether a task waits for first boot to end, or for the package lock.
func (l *Launch) AwaitsBoot(task *play.Task) value.Answer {
	switch {
	case task.IsUnread():
		return l.UnreadTask(task)
	case task.Module == "script":
		return value.Undecided(source.Gap{At: task.Place(), What: "this script", Reason: "it runs on the host, and is not read"})
	case task.Module == "wait_for":
		return value.Fact(task.Args.Get("path").IsSet())
	case task.RunsCommand():
		return value.Fact(task.Retries() || l.Model.commandAwaitsBoot(task.Action))
	case task.InstallsPackages():
		return value.Fact(task.Retries() || task.Args.Get("lock_timeout").IsSet())
	}
	return value.Fact(task.Module == "stat" && task.Retries() || task.ShortModule() == "cloud_init_data_facts")
}

// commandAwaitsBoot reads a task's command once, however many launches run it.
func (m *Model) commandAwaitsBoot(action *play.Action) bool {
	return m.awaitsBoot.Get(action, func() bool { return guest.ReadShell(play.CommandText(action.Args)).AwaitsBoot })
}
