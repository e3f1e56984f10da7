// Package scope applies Ansible's precedence: which variable, keyword, flag or setting wins for a host at a
// place in a play. Values are rendered only when they are asked for, so nothing costs hosts times tasks.
package scope

import (
	"slices"
	"sync"

	"seamlint/internal/budget"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/inventory"
	"seamlint/parser/ansible/internal/jinja"
	"seamlint/parser/ansible/internal/playbook"
)

// Run is what the plays of one run share.
type Run struct {
	inv       play.Invocation
	config    *play.Config
	inventory *inventory.Inventory
	library   *playbook.Library
	extra     stack

	// mu guards the caches and the budget, which a question to a finished play still changes.
	mu      sync.Mutex
	reserve *budget.Budget
	outer   map[*option][]play.Setting
	tables  map[layerIdentity]*playbook.Vars
	hosts   map[hostKey]*hostVars
	byName  map[string]*play.Host
	indexed int // how many of the inventory's hosts byName holds
	groups  value.Value
	scratch []definition
	current *question
	// lastExec is the last that followed from its key alone. Neighbouring tasks mostly share it.
	lastExec *knownExec

	reads    *Reads // nil unless they are tracked
	followed *Run

	suppliers []Supplier
	supplying map[source.Gap]bool

	plays      []*Play
	results    map[int32]value.Value // by the clock of the fact that registers each
	factValues map[*fact]factValue   // nil once the walk is over, when each question keeps its own
	facts      map[string][]*fact
	unnamed    []*fact // those whose names are not known
	clock      int32   // counts the tasks that have set facts
	epoch      int32   // counts the facts that may affect the login
}

// NewRun returns the state of a run before its first play.
func NewRun(inv play.Invocation, cfg *play.Config, hosts *inventory.Inventory, library *playbook.Library, extra []*playbook.Vars) *Run {
	r := &Run{
		inv: inv, config: cfg, inventory: hosts, library: library,
		reserve:   budget.New(reserveSteps),
		outer:     map[*option][]play.Setting{},
		tables:    map[layerIdentity]*playbook.Vars{},
		hosts:     map[hostKey]*hostVars{},
		byName:    map[string]*play.Host{},
		facts:     map[string][]*fact{},
		supplying: map[source.Gap]bool{},

		results:    map[int32]value.Value{},
		factValues: map[*fact]factValue{},
	}
	for _, table := range extra {
		r.extra.push(table)
	}
	return r
}

// InventoryChanged forgets what was worked out from the inventory. Plays that have started keep their hosts.
func (r *Run) InventoryChanged() { r.hosts, r.groups = map[hostKey]*hostVars{}, value.Value{} }

// Finish drops the renderings that were kept for the walk, which can be large.
func (r *Run) Finish() {
	r.factValues, r.current, r.scratch = nil, nil, nil
	r.inv.Outside = nil // it leads to all that only the walk needs
	r.inventory.Finish()
	if r.followed != nil { // and so is followed by none
		r.supplying = nil
	}
	for _, p := range r.plays {
		p.exposed, p.locations = nil, nil
	}
}

// Forks returns how many hosts run at once.
func (r *Run) Forks() play.Setting { return r.settle(forks, r.outerSettings(forks), nil) }

// IsLocalName reports whether Ansible takes a host name for the controller.
func IsLocalName(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

// hostNamed returns the host of a name, or nil.
func (r *Run) hostNamed(name value.Value) *play.Host {
	if IsLocalName(name.KnownText()) {
		return r.inventory.Localhost(name.KnownText())
	}
	for _, host := range r.inventory.Hosts[r.indexed:] {
		r.byName[host.Name.String()] = host
	}
	r.indexed = len(r.inventory.Hosts)
	if name.DependsOn(value.Derived) || name.DependsOn(value.OneOf) {
		return nil // such unknowns share their names
	}
	return r.byName[name.String()]
}

// Play is the scope of one play.
type Play struct {
	run    *Run
	number int // among the run's plays
	dir    value.Path
	local  bool
	start  Place

	vars, roleVars, defaults stack
	exposed                  map[*Role]bool
	loopedIncludes           []*play.Task
	leaked                   []*playbook.Vars

	hosts     []*play.Host
	members   map[*play.Host]bool
	resolved  map[hostKey]*hostVars
	common    *hostVars
	overlaps  map[*Play]value.Truth
	locations map[execKey]location
}

// NewPlay starts a play, in a file in dir, that targets no host yet.
func (r *Run) NewPlay(dir value.Path, keys *playbook.Keys) *Play {
	p := &Play{
		run: r, number: len(r.plays), dir: dir, resolved: r.hosts,
		exposed: map[*Role]bool{}, overlaps: map[*Play]value.Truth{},
		locations: map[execKey]location{},
	}
	r.plays = append(r.plays, p)
	root := &Frame{layer: play.PlayKeyword, keys: keys}
	root.anchor = root
	p.start = p.Place(root)
	p.common = p.host(nil)
	p.AddVars(keys.Vars)
	return p
}

// Target sets the play's hosts.
func (p *Play) Target(hosts []*play.Host, local bool) {
	p.hosts, p.local, p.members = hosts, local, make(map[*play.Host]bool, len(hosts))
	for _, host := range hosts {
		p.members[host] = true
	}
	p.common = p.commonVars()
	clear(p.overlaps)
}

// Root is the frame of the play's own keywords.
func (p *Play) Root() *Frame { return p.start.frame }

// AddVars lays more of the play's variables over the earlier ones.
func (p *Play) AddVars(vars *playbook.Vars) { p.add(&p.vars, vars) }

// Expose shows a role's variables to the whole play.
func (p *Play) Expose(role *Role) {
	if !p.exposed[role] {
		p.exposed[role] = true
		p.add(&p.roleVars, role.Vars)
		p.add(&p.defaults, role.Defaults)
	}
}

func (p *Play) add(to *stack, vars *playbook.Vars) {
	if vars == nil {
		return
	}
	if vars.AffectsLogin {
		p.forgetPlaces()
	}
	to.push(vars)
}

func (p *Play) forgetPlaces() {
	p.run.lastExec = nil
	clear(p.locations)
}

// Variable implements play.Scope.
func (p *Play) Variable(host *play.Host, task *play.Task, name string) play.Setting {
	v := p.open(p.host(host), p.placeOf(task), renderSteps)
	defer v.close()
	if known := v.magic(name); known.Kind() != value.Absent {
		return play.Setting{Value: known, Name: name}
	}
	return v.resolve(&option{variables: []string{name}}).Setting
}

// Render implements play.Scope.
func (p *Play) Render(host *play.Host, task *play.Task, template value.Value) value.Value {
	v := p.open(p.host(host), p.placeOf(task), renderSteps)
	defer v.close()
	return v.render(template)
}

// RenderAt renders a value as it is for all of the play's hosts. A default counts, even where an inventory
// that cannot be read might override it.
func (p *Play) RenderAt(frame *Frame, template value.Value) value.Value {
	return p.renderAt(p.Place(frame), template)
}

func (p *Play) renderAt(place Place, template value.Value) value.Value {
	if template.Kind() < value.List && !jinja.IsTemplate(template) {
		return template
	}
	v := p.open(p.common, place, renderSteps)
	defer v.close()
	v.trustsInventory = true
	return v.render(template)
}

// Holds says whether conditions hold for all of the play's hosts, or for none.
func (p *Play) Holds(frame *Frame, conditions []value.Value) value.Truth {
	return p.HoldsFor(nil, frame, conditions)
}

// HoldsFor is Holds for one host, unless that is nil.
func (p *Play) HoldsFor(host *play.Host, frame *Frame, conditions []value.Value) value.Truth {
	vars := p.common
	if host != nil {
		vars = p.host(host)
	}
	v := p.open(vars, p.Place(frame), conditionSteps)
	defer v.close()
	v.jinja.KnownOnly = true
	holds := value.Yes
	for _, condition := range conditions {
		switch v.jinja.Test(condition, v) {
		case value.No:
			return value.No
		case value.Maybe:
			holds = value.Maybe
		case value.Yes:
		}
	}
	return holds
}

// Environment returns the environment of a task that runs on the controller.
func (p *Play) Environment(frame *Frame) value.Env {
	place := p.Place(frame)
	env := sync.OnceValue(func() value.Env { return p.environmentAt(place) }) // most tasks never read it
	return func(name string) value.Value { return env().Get(name) }
}

func (p *Play) environmentAt(place Place) value.Env {
	var layers []value.Value
	for at := place.frame; at != nil; at = at.parent {
		if written := at.keys.Environment; written.IsSet() {
			layers = append(layers, p.renderAt(place, written))
		}
	}
	env := p.run.inv.Env
	for _, layer := range slices.Backward(layers) {
		for _, assignments := range layer.Each() {
			env = env.With(assignments)
		}
	}
	return env
}

// Pattern renders the play's hosts line, which sees the variables of no host.
func (p *Play) Pattern(written value.Value) value.Value {
	v := p.open(&hostVars{}, p.start, renderSteps)
	defer v.close()
	return v.render(written)
}
