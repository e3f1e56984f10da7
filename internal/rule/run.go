package rule

import (
	"slices"

	"seamlint/internal/handoff"
	"seamlint/internal/result/coverage"
	"seamlint/internal/result/finding"
	"seamlint/internal/source"
	"seamlint/internal/source/parallel"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// Outcome is what some rules made of a model.
type Outcome struct {
	Findings []finding.Finding
	Coverage coverage.Coverage
	// Ran holds the rules that ran to their end.
	Ran map[string]bool
}

// Run puts the wanted rules to a model. The rules that can explain theirs run too, unreported, so that no
// rule's findings depend on which others are on. A panic becomes one of the model's Bugs.
func (s Set) Run(model *handoff.Model, wanted func(id string) bool) Outcome {
	passes, targets := s.passes(model, wanted)
	for _, pass := range passes {
		model.Guard("rule "+pass.rule.ID, pass.run)
	}
	return sumUp(model, passes, targets, wanted)
}

// RunTogether is Run on all cores. It gives up when a rule panics, or when the order of the rules may have
// mattered. The model is then spoilt, and a new one must be put to Run.
func (s Set) RunTogether(model *handoff.Model, wanted func(id string) bool) (outcome Outcome, stands bool) {
	model.Repo.WatchOrder()
	passes, targets := s.passes(model, wanted)
	panicked := parallel.Map(passes, func(pass *Pass) (panicked bool) {
		defer func() { panicked = recover() != nil }()
		if !model.IsCancelled() && !model.Repo.OrderMatters() {
			pass.run()
		}
		return false
	})
	if slices.Contains(panicked, true) || model.Repo.OrderMatters() {
		return outcome, false
	}
	return sumUp(model, passes, targets, wanted), true
}

func (s Set) passes(model *handoff.Model, wanted func(id string) bool) ([]*Pass, *targets) {
	needed := map[string]bool{}
	for _, rule := range s.Rules {
		if wanted(rule.ID) {
			s.need(rule.ID, needed)
		}
	}
	var passes []*Pass
	targets := newTargets(model.Launches)
	for _, rule := range s.Rules {
		if needed[rule.ID] && rule.Check != nil {
			passes = append(passes, &Pass{Model: model, rule: rule, targets: targets})
		}
	}
	return passes, targets
}

func (p *Pass) run() {
	p.index = make(map[recordKey]*record, len(p.Model.Launches))
	p.rule.Check(p)
	p.records = slices.DeleteFunc(p.records, func(r *record) bool { return !r.looked && len(r.gaps.Items)+len(r.faults) == 0 })
	p.index, p.ended = nil, true
}

func sumUp(model *handoff.Model, passes []*Pass, targets *targets, wanted func(id string) bool) Outcome {
	outcome := Outcome{Ran: map[string]bool{}}
	explain(passes)
	var checks [][]coverage.Check
	for _, pass := range passes {
		outcome.Ran[pass.rule.ID] = pass.ended && wanted(pass.rule.ID)
		if wanted(pass.rule.ID) {
			pass.weighRivals()
			outcome.Findings = append(outcome.Findings, pass.findings()...)
			checks = append(checks, pass.checks())
		}
	}
	outcome.Coverage.Checks = slices.Concat(checks...)
	outcome.Coverage.Machines, outcome.Coverage.Unreached = targets.reach(model)
	return outcome
}

func (s Set) need(id string, needed map[string]bool) {
	if rule, known := s.Find(id); known && !needed[id] {
		needed[id] = true
		for _, other := range rule.ExplainedBy {
			s.need(other, needed)
		}
	}
}

// explain withdraws what each rule made of the hosts on which a rule that explains it has failed.
func explain(passes []*Pass) {
	first := map[*handoff.Launch][]fault{}
	for _, pass := range passes {
		for _, record := range pass.records {
			for _, found := range record.faults {
				for _, launch := range found.launches {
					if found.explains {
						first[launch] = append(first[launch], found)
					}
				}
			}
		}
	}
	for _, pass := range passes {
		for _, record := range pass.records {
			record.giveWayTo(seq.Filter(first[record.launch], func(found fault) bool { return slices.Contains(pass.rule.ExplainedBy, found.Rule) }))
		}
	}
}

func (r *record) giveWayTo(causes []fault) {
	if len(causes) == 0 {
		return
	}
	kept := seq.Filter(r.faults, func(found fault) bool { return !slices.ContainsFunc(causes, found.sharesHosts) })
	if len(kept) < len(r.faults) || len(r.gaps.Items) > 0 && len(causes[0].hosts) == 0 {
		r.faults, r.gaps, r.explained = kept, seq.Set[source.Gap]{}, true
		r.gaps.Add(source.Gap{
			At: causes[0].Primary.At, What: "the " + causes[0].Rule + " fault", Reason: "it comes first in the run", Help: "fix it",
		})
	}
}

func (f fault) sharesHosts(other fault) bool {
	return len(f.hosts) == 0 || len(other.hosts) == 0 || slices.Contains(other.hosts, f.hosts[0]) || slices.Contains(f.hosts, other.hosts[0])
}

// weighRivals keeps a fault of one reading of a run only when every other reading has it too.
func (p *Pass) weighRivals() {
	type sighting struct {
		launch *handoff.Launch
		key    dedupKey
	}
	sightingOf := func(launch *handoff.Launch, found fault) sighting {
		found.Environment = ""
		return sighting{launch, found.key()}
	}
	rivals := seq.Filter(p.records, func(r *record) bool { return r.launch != nil && r.launch.Rivals != nil })
	seen := map[sighting]bool{}
	for _, record := range rivals {
		for _, found := range record.faults {
			seen[sightingOf(record.launch, found)] = true
		}
	}
	for _, record := range rivals {
		readings := record.launch.Rivals
		kept := seq.Filter(record.faults, func(found fault) bool {
			return found.assumed&value.RunByHand == 0 ||
				seq.Every(readings.Launches, func(other *handoff.Launch) bool { return seen[sightingOf(other, found)] })
		})
		if len(kept) < len(record.faults) {
			record.faults = kept
			record.gaps.Add(readings.Gap)
		}
	}
}

func (p *Pass) findings() []finding.Finding {
	var all findings
	for _, record := range p.records {
		for _, found := range record.faults {
			all.add(found)
		}
	}
	shown := make([]finding.Finding, len(all.faults))
	for i, found := range all.faults {
		shown[i] = found.shown()
	}
	return shown
}

// checks sums up the records of the ways to each target.
func (p *Pass) checks() []coverage.Check {
	var targets seq.Set[*coverage.Target]
	byTarget := map[*coverage.Target][]*record{}
	for _, record := range p.records {
		if record.target != nil && record.outcome() != 0 {
			targets.Add(record.target)
			byTarget[record.target] = append(byTarget[record.target], record)
		}
	}
	checks := make([]coverage.Check, len(targets.Items))
	for i, target := range targets.Items {
		check := coverage.Check{Rule: p.rule.ID, Target: target}
		var open, explained seq.Set[source.Gap]
		for _, record := range byTarget[target] {
			if check.Outcome = max(check.Outcome, record.outcome()); record.explained {
				explained.Include(record.gaps.Items)
			} else {
				open.Include(record.gaps.Items)
			}
		}
		if check.Gaps = open.Items; len(explained.Items) > 0 {
			check.Gaps, check.Explained = slices.Concat(explained.Items, open.Items), len(open.Items) == 0
		}
		checks[i] = check
	}
	return checks
}

func (r *record) outcome() coverage.Outcome {
	switch {
	case len(r.faults) > 0:
		return coverage.Failed
	case r.launch != nil && r.launch.IsIllustration():
		return 0
	case len(r.gaps.Items) > 0:
		return coverage.Unchecked
	case r.looked:
		return coverage.Passed
	}
	return 0
}
