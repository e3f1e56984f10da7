package rule

import (
	"seamlint/internal/handoff"
	"seamlint/internal/result/coverage"
	"seamlint/internal/result/finding"
	"seamlint/internal/source"
	"seamlint/internal/source/seq"
)

// Pass is one run of one rule. It hands out a Check for each thing that the rule looks at.
type Pass struct {
	Model *handoff.Model

	rule    Rule
	targets *targets
	records []*record
	index   map[recordKey]*record
	ended   bool
}

// record is what one rule made of one launch, or of one other target.
type record struct {
	recordKey
	looked bool
	gaps   seq.Set[source.Gap]
	faults []fault
	// explained is set when gaps holds faults of other rules.
	explained bool
}

type recordKey struct {
	target *coverage.Target
	launch *handoff.Launch
}

func (p *Pass) check(target *coverage.Target, launch *handoff.Launch) *Check {
	key := recordKey{target, launch}
	kept := p.index[key]
	if kept == nil {
		kept = &record{recordKey: key}
		p.index[key], p.records = kept, append(p.records, kept)
	}
	return &Check{pass: p, record: kept}
}

// Launch returns the check of a launch. Its findings rest on what the launch's flags and inventory do.
func (p *Pass) Launch(launch *handoff.Launch) *Check {
	check := p.check(p.targets.ofLaunch(launch), launch)
	check.launches, check.roots, check.given = []*handoff.Launch{launch}, launch.Roots, launch.Assumed()
	return check
}

// Root returns the check of a root module, for what needs no launch.
func (p *Pass) Root(root *handoff.Root) *Check {
	check := p.check(p.targets.ofRoot(root), nil)
	check.roots = []*handoff.Root{root}
	return check
}

// Place returns the check of something that is neither a launch nor in a known root module.
func (p *Pass) Place(name string, at source.Span) *Check {
	return p.check(p.targets.ofPlace(name, at), nil)
}

// Report records a finding that is about seamlint's own reading, and so belongs to no check.
func (p *Pass) Report(found finding.Finding) { p.check(nil, nil).Report(found) }

// Launches yields every launch with its check.
func (p *Pass) Launches(yield func(*Check, *handoff.Launch) bool) {
	for _, launch := range p.Model.Launches {
		if !yield(p.Launch(launch), launch) {
			return
		}
	}
}

// PairedLaunches yields the launches that are paired with a root module. One that should be, and is not, goes unchecked.
func (p *Pass) PairedLaunches(yield func(*Check, *handoff.Launch) bool) {
	for check, launch := range p.Launches {
		if len(launch.Roots) == 0 {
			check.Misses(launch.Unpaired())
		} else if !yield(check, launch) {
			return
		}
	}
}

// Connections yields every first connection, with a check for its hosts. What plays that are not read may
// connect to goes unchecked.
func (p *Pass) Connections(yield func(*Check, *handoff.FirstConnection) bool) {
	for check, launch := range p.Launches {
		if check.Misses(launch.UnreadPlays()); len(launch.Connections) == 0 && len(launch.RemotePlays()) > 0 {
			check.Misses(launch.UnreadTasks())
		}
		for _, connection := range launch.Connections {
			if !yield(check.For(connection.Hosts...), connection) {
				return
			}
		}
	}
}

// SSHConnections yields those of them that are by SSH.
func (p *Pass) SSHConnections(yield func(*Check, *handoff.FirstConnection) bool) {
	for check, connection := range p.Connections {
		if connection.OverSSH() && !yield(check, connection) {
			return
		}
	}
}

// Jobs yields every launch that runs in an execution environment. What shows that it does is no assumption.
func (p *Pass) Jobs(yield func(*Check, *handoff.Job) bool) {
	for _, job := range p.Model.Jobs {
		check := p.Launch(job.Launch).WhateverTheFlags()
		if check.Misses(job.UnreadPlays()); !yield(check, job) {
			return
		}
	}
}
