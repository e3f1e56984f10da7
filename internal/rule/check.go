package rule

import (
	"cmp"
	"path"
	"slices"

	"seamlint/internal/handoff"
	"seamlint/internal/result/finding"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// Check is one rule on one launch or root module. It has passed once it is asked anything, unless an answer
// is left open by a gap or a fault is reported.
type Check struct {
	pass   *Pass
	record *record
	// launches and hosts are where its faults explain others. No hosts means all.
	launches []*handoff.Launch
	hosts    []*handoff.Host
	roots    []*handoff.Root
	// given is what the launch rests on, and held what the last fault that held does.
	given, held value.Assumptions
}

// fault is a finding with what it rests on, and what it bears on.
type fault struct {
	finding.Finding
	assumed  value.Assumptions
	launches []*handoff.Launch
	hosts    []*handoff.Host
	roots    []*handoff.Root
	explains bool
}

// Holds reports whether a fault is there. On a gap it records the gap and is false, so ask with all of the
// fault's conditions in one answer: a gap then counts only where it decides.
func (c *Check) Holds(fault value.Answer) bool {
	c.record.looked, c.held = true, fault.Assumed()
	c.Misses(fault)
	return fault.IsYes()
}

// Misses records the gaps of an answer as things that the rule would have looked at.
func (c *Check) Misses(unread value.Answer) { c.record.gaps.Include(unread.Gaps()) }

// Report records the fault that last held. One that rests on an assumption is at most a warning, and names it.
func (c *Check) Report(found finding.Finding) { c.report(found, found.Level != finding.Note) }

// ReportAside is Report for a fault that the run goes past, so that it explains no other.
func (c *Check) ReportAside(found finding.Finding) { c.report(found, false) }

func (c *Check) report(found finding.Finding, explains bool) {
	found.Rule, found.Level = c.pass.rule.ID, cmp.Or(found.Level, c.pass.rule.Level)
	found.Related = placed(found.Related, found.Primary)
	if found.Primary.At.IsZero() {
		if len(found.Related) == 0 {
			return
		}
		found.Primary, found.Related = found.Related[0], found.Related[1:]
	}
	found, isWanted := c.ownFinding(found)
	if !isWanted {
		return
	}
	reported := fault{Finding: found, assumed: c.given | c.held, launches: c.launches, hosts: c.hosts, explains: explains}
	if reported.assumed != 0 {
		reported.Level = min(reported.Level, finding.Warning)
	}
	if c.pass.Model.InDocument(found.Primary.At) {
		reported.Level, reported.Fix = finding.Note, nil // documentation runs nothing
	}
	if found.Environment != "" || path.Ext(found.Primary.At.Path()) == ".tf" {
		reported.roots = rootsOf(found, c.roots)
	}
	c.record.faults = append(c.record.faults, reported)
}

// For returns the check narrowed to some hosts: its faults explain, and are explained by, only those on them.
func (c *Check) For(hosts ...*handoff.Host) *Check {
	narrowed := *c
	narrowed.hosts = hosts
	return &narrowed
}

// Before returns the check of something that some launches rely on, so that its faults explain theirs.
func (c *Check) Before(launches ...*handoff.Launch) *Check {
	widened := *c
	widened.launches = launches
	return &widened
}

// WhateverTheFlags returns the check for faults that are there however the launch is started.
func (c *Check) WhateverTheFlags() *Check {
	plain := *c
	plain.given = 0
	return &plain
}

// rootsOf returns the one of a launch's root modules that a finding is about: one that it points into, or else the latest.
func rootsOf(found finding.Finding, roots []*handoff.Root) []*handoff.Root {
	if i := slices.IndexFunc(roots, func(root *handoff.Root) bool { return pointsInto(found, root) }); i >= 0 {
		return roots[i : i+1]
	}
	return roots[max(len(roots)-1, 0):]
}

func pointsInto(found finding.Finding, root *handoff.Root) bool {
	within := func(location finding.Location) bool { return source.Within(root.Dir, location.At.Path()) }
	return within(found.Primary) || slices.ContainsFunc(found.Related, within)
}
