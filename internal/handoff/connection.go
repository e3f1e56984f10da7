package handoff

import (
	"slices"
	"strings"

	"seamlint/internal/handoff/play"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/reader/ssh"
	"seamlint/internal/source/memo"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// FirstConnection is how a launch first reaches some of its hosts, and what has happened by then.
type FirstConnection struct {
	Launch *Launch
	// Hosts is empty when they are not known. Sample is one of them, for which the play is evaluated, or nil.
	Hosts  []*Host
	Sample *play.Host
	// Machines holds those that the hosts are, or are presumed to be.
	Machines []*cloud.Machine
	Play     *play.Play
	// Task is the first that needs the connection, and Login is how it connects.
	Task  *play.Task
	Login play.Login
	// Misplaced is a wait that was meant to open the run, and cannot.
	Misplaced *MisplacedWait
	// Opening holds what the playbook does before Task.
	Opening []*Event
	// Histories holds what has happened before it: in the playbook, in the flow, and in the default applies
	// that someone is taken to have run when the flow has none.
	Histories []History

	// Apply is the apply that it follows with no person in between, or nil when it is by hand.
	Apply *Event
	// SinceApply holds the events from the apply that makes its machines on, in runs, the latest run first.
	SinceApply [][]*Event
	// Waited says whether a real wait, or an earlier launch, covers every machine. Unwaited holds the rest.
	Waited   value.Answer
	Unwaited []*cloud.Machine
	// Retries is set when the connection, or the whole launch, is tried again until it works.
	Retries bool
	// Delay is the last fixed delay that is there for the machines' sake, or nil.
	Delay *Event

	// These are worked out on first use.
	sshOptions   memo.Once[ssh.Options]
	routes       memo.Once[[]*Route]
	joinsNetwork memo.Once[value.Answer]
}

// MisplacedWait is a wait that needs the very connection that it waits for.
type MisplacedWait struct {
	Task *play.Task
	// OnTarget is set for a wait_for that runs on the host itself.
	OnTarget bool
	// Become is how it would escalate.
	Become play.Setting
}

// EventsBefore yields the events back to the apply that makes the machines, the latest first.
func (c *FirstConnection) EventsBefore(yield func(*Event) bool) {
	for _, events := range c.SinceApply {
		for _, event := range slices.Backward(events) {
			if !yield(event) {
				return
			}
		}
	}
}

// Follows says whether an event of one of some kinds comes first. Something unread may be any of them,
// so with no kinds it gives just the gaps.
func (c *FirstConnection) Follows(kinds ...EventKind) value.Answer {
	return value.Any(c.Histories, func(past History) value.Answer { return past.Has(kinds...) })
}

// OverSSH reports whether the connection is by SSH. Hosts that are not known are taken to use Ansible's
// default, unless their machines run Windows.
func (c *FirstConnection) OverSSH() bool {
	connection := c.Login.Connection
	if connection.Value.IsKnown() {
		return c.Login.OverSSH()
	}
	return !slices.ContainsFunc(c.Machines, func(machine *cloud.Machine) bool { return machine.Image.Windows }) &&
		!slices.ContainsFunc(connection.Losers, func(loser play.Setting) bool { return loser.Value.IsKnown() && loser.Value.KnownText() != "ssh" }) &&
		!slices.ContainsFunc(c.Play.Tasks, func(task *play.Task) bool { return strings.HasPrefix(task.ShortModule(), "win_") }) &&
		!connection.IsWritten()
}

// KnowsSSHArgs says whether all of ssh's options are known. It is never no.
func (c *FirstConnection) KnowsSSHArgs() value.Answer {
	for _, args := range c.Login.SSHArgs {
		if args.Value.Symbol() != nil {
			return c.Launch.Unknown(args.Value)
		}
	}
	return value.Fact(true)
}

// AnyHost returns the first host of which something holds, or else one that leaves it undecided. The host is
// nil when the hosts are not known.
func (c *FirstConnection) AnyHost(holds func(*Host) value.Answer) (found *Host, answer value.Answer) {
	if len(c.Hosts) == 0 {
		return nil, c.Launch.Untied(nil)
	}
	answer = value.Any(c.Hosts, func(host *Host) value.Answer {
		found = host
		return holds(host)
	})
	return found, answer
}

// Untied is the answer to any question about the machines of a connection that has none.
func (c *FirstConnection) Untied() value.Answer {
	_, untied := c.AnyHost(c.Launch.Untied)
	return untied
}

// NewMachines returns those of some machines that the chained apply has just made. A machine that nothing
// orders before the launch may not exist yet, which is another fault.
func (c *FirstConnection) NewMachines(among []*cloud.Machine) []*cloud.Machine {
	if c.Apply == nil || c.Apply.Root == nil {
		return nil
	}
	return seq.Filter(among, func(machine *cloud.Machine) bool {
		block := machine.Resource.Block
		return block.Root == c.Apply.Root.Root && (c.Launch.During != c.Apply || c.Launch.ComesAfter(block))
	})
}

// AnyNew says whether the chained apply has just made any of some of the connection's machines.
func (c *FirstConnection) AnyNew(among []*cloud.Machine) value.Answer {
	switch {
	case c.Apply == nil:
		return value.Fact(false)
	case c.Apply.Root == nil:
		return value.Undecided(c.Apply.Gap)
	case len(c.Machines) == 0:
		return c.Untied()
	}
	return value.Fact(len(c.NewMachines(among)) > 0)
}

// Covers crosses off the machines that a wait or an earlier launch has reached, and reports whether none is left.
func (c *FirstConnection) Covers(event *Event, pending map[*cloud.Machine]bool) bool {
	if event.Kind == Launched && len(event.Machines) == 0 {
		return len(event.Launch.RemotePlays()) > 0 || !event.Launch.UnreadPlays().IsNo()
	}
	// Without a firm tie on both sides, any wait may be the right one.
	if len(event.Machines) == 0 || !seq.Every(c.Hosts, func(host *Host) bool { return len(host.Machines) == 1 }) ||
		event.Machines[0].Resource.Block.Root != c.Machines[0].Resource.Block.Root {
		return true
	}
	for _, machine := range event.Machines {
		delete(pending, machine)
	}
	return len(pending) == 0
}

// Pending returns the connection's machines as a set, for Covers to cross off.
func (c *FirstConnection) Pending() map[*cloud.Machine]bool {
	pending := make(map[*cloud.Machine]bool, len(c.Machines))
	for _, machine := range c.Machines {
		pending[machine] = true
	}
	return pending
}
