package play

import (
	"cmp"
	"slices"
	"strings"

	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

// IsUnread reports whether the task stands for an include or role that cannot be read.
func (t *Task) IsUnread() bool { return t.Module == "" }

// UsedName is the task's module, or the name of the role or file that it stands for.
func (t *Task) UsedName() string { return cmp.Or(t.Module, t.Name) }

// Place is where the task's module is written, which says more than its name.
func (t *Task) Place() source.Span { return t.ModuleAt.Or(t.At) }

// Retries reports whether the task is tried again when it fails.
func (t *Task) Retries() bool {
	return t.Keywords.Get("until").IsSet() || t.Keywords.Get("retries").IsSet()
}

// MayNotify reports whether the task may notify a handler, by its name or by a topic that it listens to.
func (t *Task) MayNotify(handler *Task) bool {
	names := append([]value.Value{value.Literal(handler.Name)}, handler.Keywords.Get("listen").Each()...)
	return t.IsUnread() || slices.ContainsFunc(t.Keywords.Get("notify").Each(), func(notified value.Value) bool {
		return slices.ContainsFunc(names, func(name value.Value) bool {
			return strings.HasSuffix(notified.String(), name.String()) || strings.Contains(notified.String()+name.String(), "{{")
		})
	})
}

// RunsCommand reports whether the task runs a command line.
func (t *Task) RunsCommand() bool {
	return slices.Contains([]string{"command", "shell", "raw", "script"}, t.Module)
}

// CommandText returns the command line among the arguments of such a task.
func CommandText(args value.Value) value.Value { return args.Get("_raw_params").Or(args.Get("cmd")) }

// Mentions reports whether a pattern matches the task's module, its arguments, or the loop and variables that
// fill those in. A script may mention anything.
func (t *Task) Mentions(pattern lazyre.Regexp) bool {
	return t.Module == "script" || pattern.MatchString(t.UsedName()) || holdsMatch(t.Args, pattern) ||
		slices.ContainsFunc(t.Keywords.Entries(), func(keyword value.Entry) bool {
			fillsArguments := keyword.Key == "vars" || keyword.Key == "loop" || strings.HasPrefix(keyword.Key, "with_")
			return fillsArguments && holdsMatch(keyword.Value, pattern)
		})
}

func holdsMatch(v value.Value, pattern lazyre.Regexp) bool {
	return v.Kind() == value.String && pattern.MatchString(v.Skeleton("?")) ||
		slices.ContainsFunc(v.Items(), func(item value.Value) bool { return holdsMatch(item, pattern) }) ||
		slices.ContainsFunc(v.Entries(), func(entry value.Entry) bool { return holdsMatch(entry.Value, pattern) })
}

// NeedsPython reports whether a task that runs a module needs Python where it runs.
func (t *Task) NeedsPython() bool { return t.Module != "raw" && t.Module != "script" }

var packageModules = []string{"apt", "yum", "dnf", "dnf5", "package", "zypper", "apk", "pacman"}

// InstallsPackages reports whether a task needs the system's package manager, and so its lock.
func (t *Task) InstallsPackages() bool {
	if t.RunsCommand() {
		return packageCommand.MatchString(CommandText(t.Args).Skeleton("?"))
	}
	return slices.Contains(packageModules, t.ShortModule()) && !t.Args.Get("list").IsSet()
}

var packageCommand = lazyre.New(`(?m)(^|[;&|]\s*|sudo\s+)(apt|apt-get|yum|dnf|zypper)\s+(-\S+\s+)*` +
	`(install|update|upgrade|dist-upgrade)\b`)

var (
	serviceModules = []string{"service", "systemd", "systemd_service", "sysvinit"}
	rootModules    = []string{"apt_repository", "apt_key", "yum_repository", "rpm_key", "deb822_repository", "user", "group", "hostname"}
	// rootCollectionModules are matched by short name, as playbooks spell them both ways.
	rootCollectionModules = []string{"mount", "sysctl", "ufw", "firewalld", "modprobe", "timezone", "iptables"}
)

// NeedsRoot reports whether a task is one that only root can do.
func (t *Task) NeedsRoot() bool {
	module := t.ShortModule()
	if module != t.Module && !strings.HasPrefix(t.Module, "ansible.posix.") && !strings.HasPrefix(t.Module, "community.general.") {
		return false // another collection's "user" or "service" is another thing
	}
	return t.changesSystem(module) && !t.Keywords.Get("check_mode").IsSet()
}

func (t *Task) changesSystem(module string) bool {
	switch {
	case slices.Contains(serviceModules, module):
		scope := t.Args.Get("scope")
		changes := t.Args.Get("state").IsSet() || t.Args.Get("enabled").IsSet() || t.Args.Get("daemon_reload").IsSet()
		return changes && !t.Args.Get("user").IsSet() && (!scope.IsSet() || scope.KnownText() == "system")
	case module == "user":
		return !t.Args.Get("generate_ssh_key").IsSet() // users do that for themselves
	case module == "package" && (t.Args.Get("use").IsSet() || t.RunsOnlyWhen(onHomebrew)):
		return false
	}
	return !t.RunsCommand() && t.InstallsPackages() || slices.Contains(rootModules, module) ||
		slices.Contains(rootCollectionModules, module)
}

// OnlyStartsService reports whether a task asks no more than that a service runs and is enabled.
func (t *Task) OnlyStartsService() bool {
	state := t.Args.Get("state")
	return slices.Contains(serviceModules, t.Module) && (!state.IsSet() || state.KnownText() == "started") &&
		t.Args.Get("enabled").Truth() != value.No && !t.Args.Get("daemon_reload").IsSet()
}

// onHomebrew reports whether a comparison is a test for macOS, whose package manager refuses to run as root.
func onHomebrew(test Comparison) bool { return test.Allows("darwin", "macosx", "homebrew") }

// RunsOnlyWhen reports whether a task, or anything around it, is under a comparison of some form.
func (t *Task) RunsOnlyWhen(form func(Comparison) bool) bool {
	for when := t.When; when != nil; when = when.Outer {
		if slices.ContainsFunc(when.Comparisons(), form) {
			return true
		}
	}
	return false
}

// Samples returns one host of each class of the play, and nil for hosts that are not known.
func (p *Play) Samples() []*Host {
	if len(p.Classes) == 0 && p.Matches == value.Maybe {
		return []*Host{nil}
	}
	hosts := make([]*Host, len(p.Classes))
	for i, class := range p.Classes {
		hosts[i] = class[0]
	}
	return hosts
}

// RunsOn says whether the play runs on one of its Hosts, which may be nil. It is never no.
func (p *Play) RunsOn(host *Host) value.Answer {
	switch {
	case host == nil:
	case host.MayBeAbsent != nil:
		return value.Undecided(*host.MayBeAbsent)
	case p.Matches == value.Maybe: // its pattern excludes hosts that are not known
		return value.Undecided(p.MatchGap)
	}
	return value.Fact(true)
}
