package handoff

import (
	"slices"
	"strings"

	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// DeclareLaunch is the help of the gaps that one line of configuration closes.
const DeclareLaunch = "give the command under launches in .seamlint.yaml"

// Unknown returns the answer that a value leaves open by not being known.
func (l *Launch) Unknown(v value.Value) value.Answer { return value.Undecided(l.GapBehind(v)) }

// IsKnown says whether a value is known. It is never no.
func (l *Launch) IsKnown(v value.Value) value.Answer {
	if v.IsKnown() || !v.IsSet() {
		return value.Fact(true)
	}
	return l.Unknown(v)
}

// IsOn says whether a switch is on. One that nothing sets is off.
func (l *Launch) IsOn(v value.Value) value.Answer {
	return l.IsKnown(v).And(value.Fact(v.IsSet() && (!v.IsKnown() || v.Truth() == value.Yes)))
}

// GapBehind returns why a value is not known: the gap that a reader recorded for a part of it, or else the
// name that has no value.
func (l *Launch) GapBehind(v value.Value) source.Gap {
	parts := v.Unknowns()
	for _, part := range parts {
		if gap, recorded := l.gapAt(part.Span()); recorded {
			return gap
		}
	}
	if len(parts) == 0 {
		return source.Gap{At: v.Span().Or(l.At), What: "this value", Reason: "it is not known in full"}
	}
	part := seq.Find(parts, func(part value.Value) bool { return part.Symbol().Kind == value.Opaque }).Or(parts[0])
	symbol := part.Symbol()
	gap := source.Gap{At: part.Span().Or(v.Span()).Or(l.At), What: "the value of " + symbol.Name, Reason: "the repository does not give it"}
	switch {
	case l.Options.Partial && part.Span().IsZero():
		return l.AllFlagsKnown().Gaps()[0]
	case symbol.Kind == value.Attribute:
		gap.Reason = "only the apply works it out"
	case symbol.Kind != value.Opaque:
		gap.Reason = "it is worked out during the run"
	case strings.HasPrefix(symbol.Name, "var."):
		gap.Help = "give it with --var, or name its file under var_files in .seamlint.yaml"
	}
	return gap
}

// gapAt finds the gap that a reader recorded for a place.
func (l *Launch) gapAt(at source.Span) (source.Gap, bool) {
	if at.IsZero() {
		return source.Gap{}, false
	}
	if i := slices.IndexFunc(l.Gaps, func(gap source.Gap) bool { return gap.At == at }); i >= 0 {
		return l.Gaps[i], true
	}
	return l.Model.Repo.GapAt(at)
}

// AllFlagsKnown says whether the command line has no flag besides those in Options. It is never no.
func (l *Launch) AllFlagsKnown() value.Answer {
	if l.Options.Partial {
		return value.Undecided(play.Invocation{At: l.At, Options: l.Options}.PartialGap())
	}
	return value.Fact(true)
}

// KnowsHosts says whether Hosts holds every host that the launch reaches. It is never no.
func (l *Launch) KnowsHosts() value.Answer {
	knows := l.UnreadPlays().Not()
	if len(l.RemotePlays()) > 0 && l.Inventory.OpenGroups || slices.ContainsFunc(l.RemotePlays(), func(p *play.Play) bool { return p.Matches == value.Maybe }) {
		return knows.And(value.Undecided(l.InventoryGap()))
	}
	return knows
}

// KnowsLogins says whether, besides, nothing unread may give those hosts another user, key or port. It is never no.
func (l *Launch) KnowsLogins() value.Answer {
	knows := l.KnowsHosts()
	for _, connection := range l.Connections {
		for _, setting := range []play.Setting{connection.Login.Connection, connection.Login.User, connection.Login.Key, connection.Login.Port} {
			if !setting.IsWritten() {
				knows = knows.And(l.IsKnown(setting.Value))
			}
		}
	}
	return knows
}

// UnreadPlays is no when every playbook of the launch is read, and otherwise undecided.
func (l *Launch) UnreadPlays() value.Answer {
	return l.unreadPlays.Get(func() value.Answer {
		return value.Any(l.Plays, func(p *play.Play) value.Answer {
			if !p.Opaque {
				return value.Fact(false)
			}
			return value.Undecided(l.GapIn(p.At, "a playbook"))
		})
	})
}

// UnreadTasks is no when every playbook, role and include of the launch is read, and otherwise undecided.
func (l *Launch) UnreadTasks() value.Answer {
	return l.unreadTasks.Get(func() value.Answer { return l.AnyTask(l.UnreadTask) })
}

// UnreadTask is undecided for a task that stands for a role or include that is not read, and otherwise no.
func (l *Launch) UnreadTask(task *play.Task) value.Answer {
	if !task.IsUnread() {
		return value.Fact(false)
	}
	return value.Undecided(l.GapIn(task.At, "a role or include"))
}

// GapIn returns why something that is named within a place is not read.
func (l *Launch) GapIn(at source.Span, what string) source.Gap {
	if i := slices.IndexFunc(l.Gaps, func(gap source.Gap) bool { return at.Contains(gap.At) }); i >= 0 {
		return l.Gaps[i]
	}
	for _, missing := range l.Missing {
		if at.IsZero() || at.Contains(missing.Named.Span()) {
			return source.Gap{At: missing.Named.Span().Or(l.At), What: string(missing.What) + " " + missing.Named.String(), Reason: "it is not there"}
		}
	}
	return source.Gap{At: at.Or(l.At), What: what, Reason: "it cannot be read"}
}

// InventoryGap returns why the launch's hosts are not all known.
func (l *Launch) InventoryGap() source.Gap {
	if open := l.Inventory.ListsAllGroups(); !open.IsYes() {
		return open.Gaps()[0]
	}
	for _, p := range l.RemotePlays() {
		if p.Matches == value.Maybe && !p.MatchGap.At.IsZero() {
			return p.MatchGap
		}
	}
	if len(l.Inventory.Sources) == 0 {
		return source.Gap{At: l.At, What: "the inventory", Reason: "nothing names one", Help: DeclareLaunch}
	}
	gap := source.Gap{At: l.SourceAt(l.Inventory.Sources[0]), What: "the hosts of this inventory", Reason: "not all of them are listed"}
	if len(l.Inventory.Hosts) == 0 {
		gap.Reason = "it lists none yet"
	}
	return gap
}

// Unpaired is the answer to any question about the root module of a launch that is paired with none. With no
// Terraform in its project there is nothing to ask.
func (l *Launch) Unpaired() value.Answer {
	if len(l.Model.Projects.RootsUnder[l.Project()]) > 0 {
		return value.Undecided(source.Gap{
			At: l.At, What: "the root module of this launch",
			Reason: "nothing pairs it with one", Help: DeclareLaunch + ", with its terraform folder",
		})
	}
	return value.Fact(false)
}

// Untied is the answer to any question about the machine behind a host that is tied to none, or behind
// hosts that are not known, for which host is nil.
func (l *Launch) Untied(host *Host) value.Answer {
	switch {
	case len(l.Model.Roots) == 0:
		return value.Fact(false)
	case host == nil:
		return value.Undecided(l.InventoryGap())
	case len(l.Roots) == 0:
		return l.Unpaired()
	}
	if hidden := value.Any(l.Roots, (*Root).HidesMachines); !hidden.IsNo() {
		return hidden
	}
	gap := source.Gap{
		At: host.Name.Span().Or(l.At), What: "the machines behind this inventory", Reason: "no address, name or group ties its hosts to a machine",
		Help: "name the hosts or their groups as Terraform names the machines",
	}
	if host.Source != nil {
		gap.At = l.SourceAt(host.Source)
	}
	return value.Undecided(gap)
}
