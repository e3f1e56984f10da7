package check

import (
	"io/fs"
	"slices"

	"seamlint/internal/config"
	"seamlint/internal/result/coverage"
	"seamlint/internal/result/finding"
	"seamlint/internal/source/seq"
)

// settleStrictness turns the rule about gaps on or off. It is the one rule that is off unless it is asked for.
func (c *Checker) settleStrictness() {
	if c.config.Levels == nil {
		c.config.Levels = config.Levels{}
	}
	if c.options.Strict && len(c.options.Select) > 0 {
		c.options.Select = append(slices.Clip(c.options.Select), coverage.UncheckedHandoff)
	}
	switch asked := c.options.Strict || slices.Contains(c.options.Select, coverage.UncheckedHandoff); {
	case c.config.Levels[coverage.UncheckedHandoff] != config.Off:
	case asked:
		delete(c.config.Levels, coverage.UncheckedHandoff)
	default:
		c.config.Levels[coverage.UncheckedHandoff] = config.Off
	}
}

// examine asks the rules about a tree, and adds the findings about what they could not check.
func (c *Checker) examine(tree fs.FS) *analysis {
	asker := c
	if slices.Equal(c.options.Select, []string{coverage.UncheckedHandoff}) {
		asker = c.withEveryRule() // it has nothing to say but what the others tell it
	}
	a := asker.analyze(tree)
	a.coverage.Checks = slices.DeleteFunc(a.coverage.Checks, func(check coverage.Check) bool {
		return !asker.reportsOn(check.Rule, check.Target.At.Path())
	})
	a.findings = c.configured(slices.Concat(a.findings, a.coverage.Findings()))
	// With some rules left out, a comment about a gap may be for one of theirs.
	a.ran[coverage.UncheckedHandoff] = len(asker.options.Select)+len(asker.options.Disable) == 0 && len(a.model.Bugs) == 0
	return a
}

// narrowCoverage keeps the launches and root modules in which the paths take part.
func (s scope) narrowCoverage(whole coverage.Coverage) coverage.Coverage {
	touchesModule, held := s.touchesModule(), map[*coverage.Target]bool{}
	holds := func(target *coverage.Target) bool {
		if _, known := held[target]; !known {
			held[target] = s.holds(target.At) || s.holdsAny(target.Places) || target.IsRoot && touchesModule(target.At)
		}
		return held[target]
	}
	return coverage.Coverage{
		Checks:    slices.DeleteFunc(slices.Clone(whole.Checks), func(check coverage.Check) bool { return !holds(check.Target) }),
		Machines:  seq.Filter(whole.Machines, func(machine coverage.Machine) bool { return s.holds(machine.At) || holds(machine.Root) }),
		Unreached: seq.Filter(whole.Unreached, holds),
	}
}

// opened returns a finding for each gap and unreached root that the merge base lacks.
func (p *past) opened(now coverage.Coverage) []finding.Finding {
	return finding.NewSince(now.Findings(), p.gaps, p.moved)
}

type ruleInFile struct{ rule, path string }

// unchecked returns the files that take part in a check with a gap. A comment there may silence what the gap hides.
func unchecked(whole coverage.Coverage) map[ruleInFile]bool {
	files := map[ruleInFile]bool{}
	for _, check := range whole.Checks {
		if len(check.Gaps) > 0 {
			for _, at := range check.Target.Places {
				files[ruleInFile{check.Rule, at.Path()}] = true
			}
		}
	}
	return files
}
