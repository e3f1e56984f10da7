package walk

import (
	"path"
	"strings"

	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/playbook"
	"seamlint/parser/ansible/internal/scope"
)

// position is what the tasks at one place in a play inherit.
type position struct {
	frame   *scope.Frame
	dirs    []value.Path // of the task files that are being followed, the innermost first
	section play.Section
	tags    tagged
	// defaults holds the module_defaults around it.
	defaults *moduleDefaults
	// dynamic is set inside an include, which Ansible opens only when it gets there.
	dynamic bool
	// mayBeSkipped is set at a task whose own condition is not known.
	mayBeSkipped bool
	when         *play.Condition

	conditional, skippable, rescued, ignoresUnreachable, ignoresErrors, moves, mayHaveEnded bool
}

// enter steps into a role entry, import, block or task. It fails when a condition provably skips that.
func (p *playWalker) enter(at position, nested scope.Nested) (position, bool) {
	outer, keys := at.frame, nested.Keys
	at.frame = outer.Enter(nested)
	holds := value.Yes
	switch {
	case len(keys.When.Tests) == 0:
	case nested.IsTask && !p.runs && !p.out.Local:
		holds = value.Maybe // with no host to run on, the answer changes nothing
	default:
		holds = p.variables.Holds(at.frame, keys.When.Tests)
	}
	if holds == value.Maybe {
		nested.Conditional, at.conditional = true, true
		at.when = &play.Condition{When: &keys.When, Outer: at.when}
		// Only facts ask whether their frame is conditional, and a task that sets any makes one that says so.
		if at.mayBeSkipped = nested.IsTask; !nested.IsTask {
			at.frame = outer.Enter(nested)
		}
	}
	at.tags = p.tags.add(at.tags, keys.Tags)
	// What a false condition skips is not read, and may carry any tag.
	p.NoTaskTagged = p.NoTaskTagged && !at.tags.chosen && !at.tags.unknown && (holds != value.No || nested.IsTask)
	return p.inherit(at, keys), holds != value.No
}

func (p *playWalker) inherit(at position, keys *playbook.Keys) position {
	at.moves = at.moves || keys.Moves
	if written := keys.ModuleDefaults; written.IsSet() {
		at.defaults = &moduleDefaults{written, at.defaults}
	}
	if written := keys.IgnoreUnreachable; written.IsSet() {
		at.ignoresUnreachable = p.variables.RenderAt(at.frame, written).Truth() != value.No
	}
	if written := keys.IgnoreErrors; written.IsSet() {
		at.ignoresErrors = p.variables.RenderAt(at.frame, written).Truth() != value.No
	}
	return at
}

func (p *playWalker) tasks(at position, tasks []*playbook.Task) {
	for _, task := range tasks {
		if p.ended {
			return
		}
		switch {
		case task.IsBlock:
			p.block(at, task)
		case task.Module == "import_tasks" || task.Module == "import_role":
			p.imported(at, task)
		case task.Module == "include_tasks" || task.Module == "include_role" || task.Module == "include":
			p.included(at, task)
		default:
			p.task(at, task)
		}
	}
}

func (p *playWalker) block(at position, block *playbook.Task) {
	at, ok := p.enter(at, scope.Nested{Keys: &block.Keys})
	if !ok {
		return
	}
	tried := at
	tried.rescued = at.rescued || len(block.Rescue) > 0
	p.tasks(tried, block.Block)
	if len(block.Rescue) > 0 {
		p.tasks(skippable(at), block.Rescue)
	}
	p.tasks(at, block.Always)
}

// uncertain returns a position inside at that may not be reached.
func uncertain(at position) position {
	at.frame, at.conditional = at.frame.Enter(scope.Nested{Keys: scope.NoKeys, Conditional: true}), true
	return at
}

// skippable returns a position inside at that something other than a `when` may keep the run from.
func skippable(at position) position {
	at.skippable = true
	return uncertain(at)
}

// selected applies tags and --start-at-task to a task that has been entered.
func (p *playWalker) selected(at position, name string) (position, bool) {
	if at.section == play.Handlers {
		return at, true
	}
	if p.startAt != "" && at.section != play.Gathering {
		if !p.startsAt(at, name) {
			return at, false
		}
		p.startAt = ""
	}
	runs := p.tags.runs(at.tags)
	if runs == value.Maybe {
		at.conditional, at.skippable = true, true
	}
	return at, runs != value.No
}

func (p *playWalker) startsAt(at position, name string) bool {
	matches := func(name string) bool {
		// Unlike path.Match, Ansible lets a star match a slash.
		matched, _ := path.Match(strings.ReplaceAll(p.startAt, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return matched || name == p.startAt
	}
	role := at.frame.Role()
	return matches(name) || role != nil && matches(role.Name+" : "+name)
}

func (p *playWalker) task(at position, written *playbook.Task) {
	if p.startAt == "" && at.section != play.Handlers && p.tags.runs(p.tags.add(at.tags, written.Tags)) == value.No {
		return // before its condition is evaluated
	}
	at, ok := p.enter(at, scope.Nested{Keys: &written.Keys, IsTask: true})
	if !ok {
		p.skipped(at, written)
		return
	}
	if at, ok = p.selected(at, written.Name); !ok {
		return
	}
	task := p.emit(at, at.defaults.applyTo(&written.Action))
	if !p.runs {
		return
	}
	onController := value.No
	if at.moves || isOutsideModule(task.ShortModule()) {
		onController = p.onController(task)
	}
	task.SentToController = at.moves && onController == value.Yes
	p.perform(at, task, written, onController != value.No)
}

func (p *playWalker) emit(at position, action *play.Action) *play.Task {
	task := p.taskAt(at, action)
	p.out.Tasks = append(p.out.Tasks, task)
	return task
}

func (p *playWalker) taskAt(at position, action *play.Action) *play.Task {
	placed := &struct {
		task  play.Task
		place scope.Place
	}{place: p.variables.Place(at.frame)}
	placed.task = play.Task{
		Action: action, Home: p.homeOf(at), Section: at.section, Conditional: at.conditional, When: at.when, Skippable: at.skippable,
		Rescued:            at.rescued,
		IgnoresUnreachable: at.ignoresUnreachable, IgnoresErrors: at.ignoresErrors,
		Context: &placed.place,
	}
	return &placed.task
}

// homeOf returns the same Home for neighbouring tasks that have one.
func (p *playWalker) homeOf(at position) *play.Home {
	home := play.Home{Dir: p.out.Dir}
	if role := at.frame.Role(); role != nil {
		home = play.Home{Role: role.Name, Dir: role.Dir}
	}
	if p.home == nil || *p.home != home {
		p.home = new(home)
	}
	return p.home
}

// unread leaves a task that might do anything in place of what cannot be followed.
func (p *playWalker) unread(at position, named value.Value) {
	// What is inside may have tags of its own, so only a skipped tag rules it out.
	if at.tags.skipped || at.tags.never && !at.tags.chosen {
		return
	}
	if task := p.emit(at, playbook.Unreadable(named.Span(), named.String())); p.runs && p.out.Local {
		p.apply(at, task, nil)
	}
}
