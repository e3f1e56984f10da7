package scope

import (
	"sort"

	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/playbook"
)

// Facts is the variables that one task sets on the hosts of its play.
type Facts struct {
	Vars []play.Var
	// Rendered is set for a registered result, whose text is never taken for a template.
	Rendered bool
	// Late is set for include_vars, whose templates are rendered where they are used.
	Late bool
	// Uncertain is set when they may not be set even if the task runs.
	Uncertain bool
}

type fact struct {
	definition                *play.Var
	place                     Place
	play                      int32 // its number, so that a run that follows this one can share the fact
	rendered, late, uncertain bool
}

// factValue is the latest rendering of a fact, for the host and in the manner of asked.
type factValue struct {
	value value.Value
	asked asker
}

type asker struct {
	host                                            *hostVars
	reads                                           *Reads
	knownOnly, trustsInventory, trustsFiles, strict bool
	undefined                                       string
}

// SetFacts records what a task in a frame sets for the tasks after it.
func (p *Play) SetFacts(frame *Frame, facts Facts) {
	place := p.Place(frame)
	p.run.clock++
	set := make([]fact, len(facts.Vars))
	for i := range facts.Vars {
		name := facts.Vars[i].Name
		set[i] = fact{&facts.Vars[i], place, int32(p.number), facts.Rendered, facts.Late, facts.Uncertain}
		if name == "" {
			p.run.unnamed = append(p.run.unnamed, &set[i])
		} else {
			p.run.facts[name] = append(p.run.facts[name], &set[i])
		}
		if playbook.MayAffectLogin(name) {
			p.run.epoch++
		}
	}
}

// SetResult gives the value of the result that is registered next. It belongs to this run alone, unlike the fact.
func (p *Play) SetResult(result value.Value) { p.run.results[p.run.clock] = result }

// addFacts adds those of a name's facts that may be set by now, the latest first, up to one that certainly is.
func (v *view) addFacts(found *definitions, facts []*fact) {
	if len(facts) == 0 {
		return
	}
	set := sort.Search(len(facts), func(i int) bool { return facts[i].place.clock >= v.place.clock })
	for i := set - 1; i >= 0; i-- {
		if set-i > maxDefinitions {
			found.hide(&someHosts)
			return
		}
		f := facts[i]
		reaches := v.reachedBy(v.play.run.plays[f.play])
		switch {
		case reaches == value.No:
			continue
		case f.definition.Name == "":
			found.hide(f.definition)
			return
		}
		certain := reaches == value.Yes && !f.uncertain && (f.rendered || v.place.frame.within(f.place.frame.condition))
		found.list = append(found.list, definition{Var: f.definition, fact: f, uncertain: !certain, depth: outsidePlay})
		if certain {
			return
		}
	}
}

// reachedBy says whether the hosts in view were among those of a play.
func (v *view) reachedBy(other *Play) value.Truth {
	switch {
	case v.host.host != nil:
		return value.TruthOf(other.members[v.host.host])
	case other == v.play:
		return value.Yes
	case v.host.varying == nil && other.local:
		return value.No
	case v.host.varying == nil:
		return value.Maybe
	}
	overlap, ok := v.play.overlaps[other]
	if !ok {
		shared := 0
		for _, host := range v.play.hosts {
			if other.members[host] {
				shared++
			}
		}
		if shared == 0 || shared == len(v.play.hosts) {
			overlap = value.TruthOf(shared > 0)
		}
		v.play.overlaps[other] = overlap
	}
	return overlap
}

// factValue renders a fact as it was when it was set.
func (v *view) factValue(f *fact) value.Value {
	run := v.play.run
	switch {
	case f.rendered:
		result := run.results[f.place.clock]
		if run.reads != nil && result.IsSet() {
			run.reads.results = true
		}
		return result.Or(f.definition.Value)
	case f.late:
		return v.render(f.definition.Value)
	}
	setIn := run.plays[f.play]
	then := view{evaluation: v.evaluation, play: setIn, host: setIn.common, place: f.place}
	if v.host.host != nil {
		then.host = setIn.hostLocked(v.host.host)
	}
	asked := asker{then.host, run.reads, v.jinja.KnownOnly, v.trustsInventory, v.trustsFiles, v.strict, v.takenForUndefined}
	if held := v.facts[f]; held.asked == asked {
		return held.value
	}
	rendered := then.render(f.definition.Value)
	if !v.jinja.Steps.IsSpent() {
		if v.facts == nil {
			v.facts = map[*fact]factValue{}
		}
		v.facts[f] = factValue{rendered, asked}
	}
	return rendered
}
