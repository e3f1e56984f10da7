package play

import (
	"cmp"
	"strings"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/source"
	"seamlint/internal/source/memo"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// Run is what an Invocation would do.
type Run struct {
	Config    *Config // nil when none is loaded
	Inventory *Inventory
	Playbooks []overlay.Entry // one for each on the command line
	// Plays holds the plays in order, with imports followed. A playbook that cannot be read is one Opaque play.
	Plays []*Play
	Forks Setting
	// LimitMatches is No when --limit provably matches no host of an inventory that has some.
	LimitMatches value.Truth
	// LimitGap says why that is a maybe.
	LimitGap source.Gap
	// NoTaskTagged is set when --tags is given, and nothing that was read carries any of them.
	NoTaskTagged bool
	// VarsFiles holds every variable file that the run loads, in any way.
	VarsFiles []value.Path
	Missing   []Missing
	Gaps      []source.Gap
	// Needs works out which of the names that the run reads are not plainly supplied.
	Needs func() []Need

	remotePlays memo.Once[[]*Play]
	title       memo.Once[string]
}

// Title names the run by its playbooks.
func (r *Run) Title() string {
	return r.title.Get(func() string {
		names := make([]string, len(r.Playbooks))
		for i, playbook := range r.Playbooks {
			names[i] = playbook.Path.String()
		}
		return cmp.Or(strings.Join(names, ", "), "a playbook that is not named")
	})
}

// RemotePlays returns the plays that can be read and are not written for the controller. The slice is shared.
func (r *Run) RemotePlays() []*Play {
	return r.remotePlays.Get(func() []*Play { return seq.Filter(r.Plays, func(p *Play) bool { return !p.Opaque && !p.Local }) })
}

// Missing is something that the run needs and that provably does not resolve.
type Missing struct {
	What  Needed
	Named value.Value // the word that names it
	Path  value.Path  // the first place where Ansible looks
}

// Needed is a kind of thing that a run needs.
type Needed string

// The things that a run needs.
const (
	NeededPlaybook  Needed = "playbook"
	NeededInventory Needed = "inventory"
	NeededVarsFile  Needed = "variables file"
	NeededTaskFile  Needed = "task file"
	NeededRole      Needed = "role"
)

// Play is a play as it runs.
type Play struct {
	At      source.Span // the whole play
	Name    string
	Dir     value.Path  // of the file that holds it
	Pattern value.Value // hosts:, rendered; its span is where it is written
	// Opaque is set for a playbook that cannot be read, which might do anything.
	Opaque bool
	// Hosts holds the known hosts that it targets, after --limit, with the implicit localhost.
	Hosts []*Host
	// Classes partitions Hosts so that the hosts of a class differ in nothing but name, address and port.
	Classes [][]*Host
	// Matches says whether the pattern matches any host, before --limit, and MatchGap why that is a maybe.
	Matches  value.Truth
	MatchGap source.Gap
	// Undefined holds the plain names in the pattern that are neither a group nor a host.
	Undefined []string
	// Local is set when the play is written for the controller: its pattern is localhost.
	Local  bool
	Serial value.Value
	// Tasks holds what runs, in order: fact gathering, pre_tasks, roles, tasks, post_tasks, handlers.
	// Blocks, imports and includes are flattened, and what tags or a constant `when` skip is left out.
	Tasks []*Task
	Scope
}

// Scope applies Ansible's precedence within one play. A nil host is one about which nothing is known, for a
// play whose inventory is not known. A nil task is the play itself, before any task has run.
type Scope interface {
	Login(host *Host, task *Task) Login
	// BasicLogin is Login with only its Connection, User, Key and Port, which is much less work.
	BasicLogin(host *Host, task *Task) Login
	Exec(host *Host, task *Task) Exec
	// Skips reports whether a task's conditions are false for a host, with what nothing supplies taken for undefined.
	Skips(host *Host, task *Task) bool
	// Variable returns a variable of any name.
	Variable(host *Host, task *Task, name string) Setting
	// Render evaluates the Jinja in a value, at any depth. What it cannot evaluate becomes unknown.
	Render(host *Host, task *Task, template value.Value) value.Value
	// RenderTurns renders a value for all of the play's hosts, once for each turn of a task's loop that may run.
	RenderTurns(task *Task, template value.Value) []value.Value
	// Reads returns what the Jinja in a task's keywords, arguments, conditions and template asks for.
	Reads(task *Task) Reads
	// Definitions returns what defines a variable at a task for any of the play's hosts, strongest first.
	Definitions(task *Task, name string) []Var
	// Given returns the strongest of the variables that a host has from its inventory, the play and the command line.
	Given(host *Host) []Var
}

// Section is the part of a play that a task is in.
type Section uint8

// The sections, in the order in which they run.
const (
	Gathering Section = iota
	PreTasks
	Roles
	MainTasks
	PostTasks
	Handlers
)

// Home is the role or playbook that holds a task.
type Home struct {
	Role string // or ""
	// Dir is the directory of the role, or else of the playbook, where files/ and templates/ are looked for.
	Dir value.Path
}

// Task is one task at one place in a play.
type Task struct {
	*Action
	*Home
	// Context is the reader's own record of what the task inherits.
	Context Context
	// When is the innermost `when` that is not known to hold, or nil.
	When *Condition
	// Conditional is set under such a `when`, and in a rescue.
	Conditional bool
	Section     Section
	// Skippable is set when something other than a `when` may skip it: a rescue, a tag or a looped include.
	Skippable bool
	// Rescued is set inside a block whose rescue takes over when it fails.
	Rescued bool
	// IgnoresUnreachable and IgnoresErrors include what is inherited.
	IgnoresUnreachable, IgnoresErrors bool
	// SentToController is set when the task or anything around it has delegate_to, local_action or connection,
	// and it runs on the controller for some host.
	SentToController bool
}

// Condition is a `when` that may or may not hold.
type Condition struct {
	*When
	Outer *Condition
}

// When is a `when` as it is written.
type When struct {
	Tests []value.Value
	// Comparisons returns the comparisons that must hold for the tests to.
	Comparisons func() []Comparison
}

// Context is implemented by the reader, and means nothing to anyone else.
type Context interface {
	// Via is the role entry, import or include through which the task is reached, or nowhere.
	Via() source.Span
}

// Action is a task as it is written. Every place that runs it shares one.
type Action struct {
	At   source.Span // the whole task; for implicit gathering, gather_facts or else the play's hosts line
	Name string
	// Module is short for what ships with ansible-core ("apt"), and otherwise as written. Implicit fact
	// gathering is "gather_facts". It is "" for an include or role that cannot be read, which might do anything.
	Module   string
	ModuleAt source.Span
	// Args is a Map, not yet rendered, from either spelling. Free-form text is under "_raw_params".
	Args value.Value
	// Keywords is the Map of the task's own keys, as written.
	Keywords value.Value
}

// Exec is where and as whom a task runs for a host.
type Exec struct {
	// OnController says whether it runs on the controller, and PlacedBy is the keyword or variable that
	// sends it there or to another host.
	OnController value.Truth
	PlacedBy     Setting
	Delegated    bool
	// Connects says whether it opens a connection to the play's host. An action such as debug does not.
	Connects value.Truth
	// RunsModule is false for those actions, which never call sudo either.
	RunsModule bool
	// Become is the winning setting where the task runs.
	Become, BecomeUser, BecomeMethod, BecomePassword Setting
	// BecomeMeant is set when become is turned on by the task itself, or by the very block, role entry,
	// import, play or localhost's own variables that put it on the controller.
	BecomeMeant bool
}

// Unqualified returns the name of a module or plugin without its collection.
func Unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// ShortModule returns the task's module without its collection.
func (t *Task) ShortModule() string { return Unqualified(t.Module) }
