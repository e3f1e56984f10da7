package scope

import (
	"slices"

	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
)

// Reads is what some work has asked of the things that differ from one command to the next.
type Reads struct {
	variables map[string]bool
	options   map[*option]bool
	env       map[string]value.Value
	// sourcePaths is set once inventory_dir or inventory_file is read, and results once what a program printed is.
	sourcePaths, results bool
}

// Track notes what is read from now on, or nothing for nil. It returns the Reads that it replaces.
func (r *Run) Track(reads *Reads) (previous *Reads) {
	if reads != nil && reads.variables == nil {
		*reads = Reads{variables: map[string]bool{}, options: map[*option]bool{}, env: map[string]value.Value{}}
	}
	previous, r.reads = r.reads, reads
	return previous
}

// AnswersLike reports whether this run gives the same answer to some reads of a finished one.
func (r *Run) AnswersLike(earlier *Run, read *Reads) bool {
	earlier.mu.Lock()
	defer earlier.mu.Unlock()
	if read.results {
		return false
	}
	for name, was := range read.env {
		if !same(was, r.inv.Env.Get(name)) {
			return false
		}
	}
	sameValue := func(a, b play.Setting) bool { return same(a.Value, b.Value) }
	for o := range read.options {
		if !slices.EqualFunc(earlier.outer[o], r.outerSettings(o), sameValue) {
			return false
		}
	}
	samePath := func(a, b *play.InventorySource) bool { return a.Entry.Path == b.Entry.Path }
	if read.sourcePaths && !slices.EqualFunc(earlier.inventory.Sources, r.inventory.Sources, samePath) {
		return false
	}
	return slices.EqualFunc(earlier.extraAmong(read.variables), r.extraAmong(read.variables), func(a, b *play.Var) bool {
		return a.Name == b.Name && (a.Name == "" || same(a.Value, b.Value))
	})
}

// extraAmong returns the extra variables that have, or may have, one of some names.
func (r *Run) extraAmong(among map[string]bool) (found []*play.Var) {
	for _, table := range r.extra.tables {
		for i := range table.List {
			if v := &table.List[i]; v.Name == "" || among[v.Name] {
				found = append(found, v)
			}
		}
	}
	return found
}

// same reports whether one value can stand for another, place and all.
func same(a, b value.Value) bool {
	text, known := a.Text()
	return a == b || known && b.IsKnown() && a.Kind() == b.Kind() && text == b.KnownText() &&
		a.Span() == b.Span() && a.Written() == b.Written()
}

// Follow takes over the facts of a finished run that AnswersLike this one. The plays that it then starts must
// be those of that run, in order, and each moves on only through Seek.
func (r *Run) Follow(earlier *Run) {
	r.facts, r.unnamed, r.followed = earlier.facts, earlier.unnamed, earlier
	r.suppliers = slices.Clip(earlier.suppliers)
	clear(r.supplying)
}

// Mark is a moment in a play, with the roles that are exposed by then.
type Mark struct {
	clock, epoch       int32
	roleVars, defaults stackSize
}

// Mark returns the present moment.
func (p *Play) Mark() Mark {
	return Mark{p.run.clock, p.run.epoch, p.roleVars.size(), p.defaults.size()}
}

// Seek moves a play of a run that follows another on to a mark of its counterpart.
func (p *Play) Seek(to Mark) {
	counterpart := p.run.followed.plays[p.number]
	if p.roleVars.size() != to.roleVars || p.defaults.size() != to.defaults {
		p.forgetPlaces()
	}
	p.leaked, p.loopedIncludes = counterpart.leaked, counterpart.loopedIncludes
	p.start, p.run.clock, p.run.epoch = counterpart.start, to.clock, to.epoch
	p.roleVars.cutTo(&counterpart.roleVars, to.roleVars)
	p.defaults.cutTo(&counterpart.defaults, to.defaults)
}
