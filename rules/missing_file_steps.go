package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"seamlint/internal/handoff"
	"seamlint/internal/handoff/flow"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/result/finding"
	"seamlint/internal/rule"
	"seamlint/internal/source"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// This half of missing-file is about the disk that a step finds, and the steps around a launch.

// lackingPath is a path that a step of a flow names.
type lackingPath struct {
	handoff.Lack
	model *handoff.Model
	flow  *handoff.Flow
	// launches holds those of the flow, and elsewhere a committed file or folder that may be meant.
	launches  []*handoff.Launch
	elsewhere string
}

func checkStepsOfFlows(p *rule.Pass, nearby func() namedFiles) {
	launchesOf := launchesByFlow(p.Model)
	for check, launch := range p.Launches {
		lacksPlaybook := slices.ContainsFunc(launch.Playbooks, func(playbook overlay.Entry) bool { return playbook.State == overlay.Missing })
		for _, lack := range launch.Unseen {
			if lacksPlaybook && lack.Entry.Written == nil {
				continue // one wrong folder may be the cause of both, and that is reported
			}
			unseen := lackingPath{lack, p.Model, launch.Flow, []*handoff.Launch{launch}, nearby().nearest(lack.Entry.Path.Base(), lack.Step.Dir)}
			check := check.WhateverTheFlags()
			if found, isAbsent := unseen.judgeUnseen(); check.Holds(isAbsent) {
				check.Report(found)
			}
		}
	}
	for _, each := range p.Model.Flows {
		launches := launchesOf[each]
		for _, lack := range each.Lacking {
			lacking := lackingPath{lack, p.Model, each, launches, ""}
			if len(p.Model.Roots) == 0 || !lacking.bearsOnHandoff() {
				continue
			}
			lacking.elsewhere = nearby().nearest(lack.Entry.Path.Base(), lack.Step.Dir)
			if check := p.Place(each.Name, each.At).Before(launches...); check.Holds(lacking.staysAbsent()) {
				check.ReportAside(lacking.describe())
			}
		}
	}
}

// bearsOnHandoff tells the paths between Terraform and Ansible from those of a build, which unread tools make.
func (l lackingPath) bearsOnHandoff() bool {
	base := l.Entry.Path.Base()
	switch l.What {
	case handoff.NeededScript:
		return handoff.IsInventoryName(base) || len(l.launches) > 0 && len(l.flow.Roots) > 0 && path.Ext(base) != ""
	case handoff.NeededInput:
		isTemplate := slices.Contains([]string{".tpl", ".tmpl", ".tftpl", ".j2", ".template"}, path.Ext(base))
		return len(l.launches) > 0 && (isTemplate || l.writtenElsewhere() != nil || l.Entry.Written != nil && l.Entry.Written.Resource != nil)
	case handoff.NeededFolder:
		file := l.flow.Disk.Lookup(l.Step.Dir.Resolve(l.Named)).Written
		return file != nil && len(l.launches) > 0 && (l.Entry.Path == value.Home.Join(".ssh") || len(l.flow.ReadsIn(file.Content)) > 0 ||
			len(file.Content.Refs()) > 0 || slices.ContainsFunc(l.launches, func(launch *handoff.Launch) bool { return slices.Contains(launch.Used, file) }))
	}
	return len(l.launches) > 0
}

// writtenElsewhere returns an earlier write of a file with the same name to another place, which no launch reads.
func (l lackingPath) writtenElsewhere() *overlay.Written {
	base := l.Entry.Path.Base()
	return seq.Find(l.Written, func(file *overlay.Written) bool {
		if file.Tree || file.Path == l.Entry.Path || !file.Path.IsKnown() || file.At.IsZero() {
			return false
		}
		alike := file.Path.Base() == base ||
			l.What == play.NeededInventory && l.Entry.State == overlay.Directory && handoff.IsInventoryName(file.Path.Base())
		return alike && !slices.ContainsFunc(l.launches, func(launch *handoff.Launch) bool { return slices.Contains(launch.Used, file) })
	})
}

// staysAbsent says whether nothing unread may provide the path.
func (l lackingPath) staysAbsent() value.Answer {
	file, absent := l.Entry.Path, value.Fact(true)
	if l.Step.DirGuessed {
		absent = absent.Assuming(value.ScriptFolder)
	}
	if l.What == handoff.NeededRequirements || l.What == handoff.NeededScript || l.What == handoff.NeededRoot && l.elsewhere == "" {
		absent = absent.Unless(isDoubted(l.flow, file))
	}
	generated := value.Any(l.flow.Roots, func(root *handoff.Root) value.Answer { return mayGenerate(root, file) })
	if !l.Entry.NotInJob {
		if l.What == handoff.NeededRoot && l.model.Effects.TerraformWrittenIn(file) != nil {
			return value.Fact(false)
		}
		if l.What == handoff.NeededRoot && l.liesInMadeFolder() {
			return l.unless(true, "it lies in a folder that the flow makes, and may fill")
		}
		madeByHand := l.What == handoff.NeededFolder && l.Step.Job == nil || hasSample(l.flow, file)
		return absent.Unless(l.model.Effects.Writes(file), generated, l.Before.MayWriteFiles(nil), l.unless(madeByHand, "a person may make it"))
	}
	unknownApply := value.Any(l.Before.Events, func(event *handoff.Event) value.Answer {
		if event.Kind == handoff.Apply && event.Root == nil && event.Step.Job == l.Step.Job && l.Entry.Written != nil {
			return value.Undecided(event.Gap)
		}
		return value.Fact(false)
	})
	return absent.Assuming(l.Step.Controller().Assumed).Unless(generated, unknownApply, l.Before.MayWriteFiles(l.Step.Job))
}

func (l lackingPath) liesInMadeFolder() bool {
	for dir := l.Entry.Path; dir.Under(value.RepoRoot) && dir != value.RepoRoot; dir = dir.Dir() {
		if name, _ := dir.InRepo(); l.flow.Disk.Made(dir) && !l.model.Repo.IsDir(name) {
			return true
		}
	}
	return false
}

func (l lackingPath) unless(open bool, reason string) value.Answer {
	if open {
		return value.Undecided(source.Gap{At: l.Named.Span().Or(l.Step.At), What: string(l.What) + " " + l.Entry.Path.String(), Reason: reason})
	}
	return value.Fact(false)
}

// judgeUnseen decides on a file of a launch that git ignores, that lies outside the repository, or that another
// job made. Its owner may have left it there, unless the job starts afresh or the file is plainly elsewhere.
func (l lackingPath) judgeUnseen() (finding.Finding, value.Answer) {
	if l.Entry.NotInJob {
		return l.describe(), l.staysAbsent().Unless(value.Fact(l.isMadeByOtherOption()))
	}
	_, inside := l.Entry.Path.InRepo()
	leavesCheckout := l.Step.Job != nil && !inside && strings.HasPrefix(l.Named.KnownText(), "..") && l.elsewhere != ""
	if l.writtenElsewhere() == nil && !leavesCheckout || l.flow.IsDocument() {
		return finding.Finding{}, value.Fact(false)
	}
	found := l.describe()
	found.Level, found.Cause = finding.Warning, found.Primary.At.String()
	found.Message = fmt.Sprintf("nothing puts %s %q where Ansible looks for it, so the run depends on a copy that was left there", l.What, l.Named)
	if l.Entry.State == overlay.Directory {
		found.Message = fmt.Sprintf("the inventory is written outside %s, so Ansible finds no hosts there", l.Entry.Path)
	}
	return found, l.staysAbsent()
}

// isMadeByOtherOption reports whether the pipeline, started with other options, applies before this launch where
// it now does not. The run that only plans or destroys has no use for the file.
func (l lackingPath) isMadeByOtherOption() bool {
	return l.Before.ThroughApply == 0 && slices.ContainsFunc(l.model.Launches, func(other *handoff.Launch) bool {
		return other.At == l.launches[0].At && other.Flow.At == l.flow.At && other.Before.ThroughApply > 0 &&
			!slices.ContainsFunc(other.Unseen, func(lack handoff.Lack) bool { return lack.Entry.Path == l.Entry.Path })
	})
}

func (l lackingPath) describe() finding.Finding {
	what, file, outcome := fmt.Sprintf("%s %q", l.What, l.Named), l.Entry.Path, outcomeOf(l.What)
	if l.What == handoff.NeededFolder {
		what = fmt.Sprintf("the folder of %q", l.Named)
	}
	found := finding.Finding{
		Message: fmt.Sprintf("%s does not exist, so %s", what, outcome),
		Primary: at(l.Named.Span().Or(l.Step.At), "there is no "+file.String()),
		Related: story(at(l.Step.At, "this runs in "+l.Step.Dir.String())),
		Help:    "add it, or correct the name",
		Subject: l.Named.String(),
		Cause:   string(file),
	}
	if l.flow.Disk.Lookup(l.Step.Dir).State == overlay.Missing {
		found.Cause = string(l.Step.Dir)
	} else if l.Entry.State != overlay.Missing {
		found.Cause += " " + l.Step.At.Path() // each pipeline has to get it
	}
	switch made := cmp.Or(l.Entry.Written, l.model.Effects.Writer(file)); {
	case l.Entry.NotInJob && l.Entry.Written == nil && (l.Entry.State == overlay.File || l.Entry.State == overlay.Directory) && l.isCommitted():
		found.Message = fmt.Sprintf("job %s does not check out the repository, so it has no %s", l.Step.Job.Name, what)
		found.Primary.Label, found.Help, found.Cause = "", "begin the job with actions/checkout", l.Step.Job.At.String()
		found.Related = story(at(l.Step.Job.At, "this job starts with an empty workspace"))
	case l.Entry.NotInJob && made != nil && !made.Tree && l.What != handoff.NeededFolder && l.writtenElsewhere() == nil:
		found.Message = fmt.Sprintf("%s is not made in job %s, which starts from a clean checkout, so %s", what, l.Step.Job.Name, outcome)
		found.Related = story(at(made.At, "this writes it, on another disk"), at(l.Step.Job.At, "this job neither runs that nor gets the file"))
		found.Primary.Label, found.Help = "", "pass it on as an artifact, or make it in this job"
	case l.What == handoff.NeededFolder:
		found.Help = "make it first with mkdir -p, or correct the path"
		if file.Under(value.Home) {
			found.Level = finding.Warning // what a runner's image holds may change
		}
	case l.What == handoff.NeededRoot && l.Entry.State == overlay.Directory:
		found.Message = fmt.Sprintf("Terraform runs in %s, which holds no root module", file)
		found.Primary.Label, found.Help = "", "correct the working directory; "+rootsOf(l.model)
	case l.What == handoff.NeededRoot:
		found.Help = "correct the path; " + rootsOf(l.model)
	case l.writtenElsewhere() != nil:
		written := l.writtenElsewhere()
		found.Related = append(story(at(written.At, "this writes "+written.Path.String())), found.Related...)
		found.Primary.Label, found.Help = "this is "+file.String(), "write it and read it in the same place"
	case l.elsewhere != "":
		found.Help = helpFor(l.elsewhere)
	case l.Entry.State == overlay.Uncertain:
		// A program that is not followed may well make it.
		found.Level, found.Help = finding.Warning, "make it in this job: "+l.Entry.Reason+", so no checkout holds it"
		found.Related = append(found.Related, writtenInstead(l.flow, file)...)
	}
	return found
}

func (l lackingPath) isCommitted() bool {
	name, inside := l.Entry.Path.InRepo()
	return inside && l.model.Repo.Stat(name).Kind != source.Missing && l.flow.Kind == flow.GitHubWorkflow
}

func rootsOf(model *handoff.Model) string {
	return "the repository's root modules are in " + list(model.Projects.RootDirs, "and")
}

func outcomeOf(what play.Needed) string {
	switch what {
	case play.NeededInventory:
		return "Ansible only warns, and goes on without its hosts"
	case handoff.NeededScript, handoff.NeededInput, handoff.NeededFolder, handoff.NeededRoot, handoff.NeededRequirements:
		return "the step fails"
	}
	return "Ansible stops with an error"
}

// checkDefaultInventory reports an ansible.cfg whose inventory is not where Terraform writes it. A person who
// names another with -i is spared, and the next one is not.
func checkDefaultInventory(p *rule.Pass, launch *handoff.Launch) {
	if launch.Config == nil {
		return
	}
	named := launch.Config.Get("defaults", "inventory")
	file := launch.Config.Path.Dir().ResolveHome(named)
	if !named.IsKnown() || strings.Contains(named.KnownText(), ",") || p.Model.Generated.Lookup(file).State != overlay.Missing {
		return
	}
	if !launch.IsManual() {
		p.Launch(launch).Misses(launch.AllFlagsKnown()) // a recorded command reads it unless it has -i
		return
	}
	generated := seq.Find(p.Model.Generated.Written(), func(written *overlay.Written) bool {
		return written.Path.Base() == file.Base() && written.Path.Under(launch.Config.Path.Dir())
	})
	if check := p.Launch(launch).WhateverTheFlags(); generated != nil && check.Holds(p.Model.Effects.Writes(file).Not()) {
		check.ReportAside(finding.Finding{
			Level:   finding.Warning,
			Message: fmt.Sprintf("inventory %q does not exist, so a run without -i has no hosts", named),
			Primary: at(named.Span(), "there is no "+file.String()),
			Related: story(at(generated.At, "this writes "+generated.Path.String())),
			Help:    "write it and read it in the same place",
			Subject: named.String(),
			Cause:   string(file),
		})
	}
}
