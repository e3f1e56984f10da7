package gitlab

import (
	"maps"
	"slices"
	"strings"

	"seamlint/internal/handoff/flow"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/reader/shell"
	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

var (
	ruleDialect = lex.Dialect{WordBytes: "$", Quotes: []string{`"`, "'", "/"}}
	reference   = lazyre.New(`\$\$|\$\w+|\$\{\w+\}`)
)

// pipelineRun is one run of a pipeline.
type pipelineRun struct {
	*pipeline
	run        *engine.Run
	conditions engine.Conditions
	// given holds the variables that whoever starts it sets, and reported those of the dotenv reports so far.
	given, reported engine.Vars
	artifacts       []value.Path
}

func (p *pipeline) runPlan(run *engine.Run, plan *engine.Plan, given engine.Vars, step flow.Step) {
	r := &pipelineRun{pipeline: p, run: run, given: given, reported: engine.Vars{}}
	plan.Run(run, step, func(next *engine.Job, step flow.Step) {
		j := p.jobs[next.Name]
		matrix := j.body.Get("parallel").Get("matrix")
		legs := engine.CutMatrix(run, matrix.Span(), combinations(matrix))
		for i, leg := range legs {
			inner := step
			if len(legs) > 1 {
				inner = engine.Guarded(step, flow.Guard{Choice: matrix.Span(), Arm: i})
			}
			r.runJob(j, leg, inner)
		}
	})
}

// combinations returns the variables of each run of a job. It stops soon after the limit.
func combinations(matrix value.Value) []engine.Vars {
	var all []engine.Vars
	for _, group := range matrix.Items() {
		rows := []engine.Vars{{}}
		for _, axis := range group.Entries() {
			var wider []engine.Vars
			for _, row := range rows {
				for _, item := range axis.Value.Each() {
					if len(all)+len(wider) <= engine.MaxVariants && len(row) < source.MaxDepth {
						wider = append(wider, maps.Clone(row))
						wider[len(wider)-1][axis.Key] = item
					}
				}
			}
			rows = wider
		}
		all = append(all, rows...)
	}
	if len(all) == 0 {
		return []engine.Vars{nil}
	}
	return all
}

func (p *pipelineRun) runJob(j *job, leg engine.Vars, step flow.Step) {
	run := p.run
	when := value.NewList(append([]value.Value{j.body.Get("only"), j.body.Get("except"), j.body.Get("when")}, j.rules...), j.At)
	step.Job = engine.NewJob(j.Job, when.String(), p.controller(j), step)
	if !run.Afford(step, 64*(len(j.variables)+len(p.tree.Get("variables").Entries()))) {
		return
	}
	step.Env = p.environment(j, leg)
	if len(j.rules) == 1 {
		tokens, _ := ruleDialect.Scan(lex.Of(j.rules[0].Get("if"))) // a rule that does not scan guards nothing
		if p.given.RuleOut(tokens) {
			return
		}
		step = engine.Guarded(step, p.conditions.Guards(tokens, true)...)
	}
	if j.followsUnseen {
		run.Unread(step, "the jobs of an earlier stage", "they may be in an include that is not in the repository")
	}
	for _, holder := range slices.Concat([]value.Value{j.body}, j.rules) {
		for _, name := range holder.Get("exists").Get("paths").Or(holder.Get("exists")).Each() {
			run.World.Files().NoteTest(value.RepoRoot.Resolve(name), name.Span())
		}
		when := step
		when.At = holder.Get("when").Span()
		switch holder.Get("when").KnownText() {
		case "manual":
			run.World.Gate(when)
		case "delayed":
			run.Program(when, "sleep", value.NewOpaque("start_in", holder.Get("start_in").Span()))
		}
	}
	if trigger := j.body.Get("trigger"); trigger.Kind() > value.Unknown {
		p.runChild(j, trigger, step)
		return
	}
	retries, _ := p.setting(j.body, "retry").Get("max").Or(p.setting(j.body, "retry")).Int()
	if retries > 0 {
		step = engine.Looped(step, p.setting(j.body, "retry").Span(), true)
	}
	if allowed, _ := j.body.Entry("allow_failure"); allowed.Value.Truth() == value.Yes {
		step.FailureIgnored = allowed.At
	}
	p.prepareDisk(j, step)
	p.runLines(run, j.script, step)
	p.runLines(run, j.after, step)
	p.keepArtifacts(j, step)
}

// runChild runs a child pipeline whose files are in the repository.
func (p *pipelineRun) runChild(j *job, trigger value.Value, step flow.Step) {
	child := newPipeline(loadConfig(p.host, trigger.Get("include")))
	if len(child.ordered) == 0 || child.err != nil || !p.run.Afford(step, child.copied) {
		p.run.Unread(step, "the pipeline that "+j.Name+" triggers", "it is not in the repository")
		return
	}
	passed := engine.Vars{}
	for _, name := range slices.Sorted(maps.Keys(j.variables)) {
		passed[name] = step.Env.Get(name)
	}
	for _, global := range p.tree.Get("variables").Entries() {
		passed[global.Key] = step.Env.Get(global.Key)
	}
	p.run.Call(j.At, "", step, func() { child.runPlan(p.run, engine.NewPlan(child.ordered...), passed, step) })
}

// prepareDisk gives a job its checkout, the artifacts of the jobs before it, and its caches.
func (p *pipelineRun) prepareDisk(j *job, step flow.Step) {
	files := p.run.World.Files()
	// An include that is not read may add artifacts or caches.
	if step.Controller().Kind != flow.Hosted || !p.remote.IsZero() {
		files.StartJob(overlay.UsedDisk)
		return
	}
	files.StartJob(overlay.FreshDisk)
	files.CheckOut()
	kept := slices.Clone(p.artifacts)
	for _, cache := range j.caches {
		kept = append(kept, p.keptPaths(cache, step)...)
	}
	if needs := j.body.Get("needs").Items(); slices.ContainsFunc(needs, func(need value.Value) bool {
		return need.Get("project").IsSet() || need.Get("pipeline").IsSet()
	}) {
		kept = append(kept, value.RepoRoot)
	}
	p.run.Afford(step, 64*len(kept))
	for _, path := range kept {
		files.Bring(path)
	}
}

// keptPaths returns the files and folders that hold what an artifacts or cache keyword names.
func (p *pipelineRun) keptPaths(keyword keptFiles, step flow.Step) []value.Path {
	if keyword.Get("untracked").Truth() == value.Yes {
		return []value.Path{value.RepoRoot}
	}
	var paths []value.Path
	for _, name := range keyword.paths {
		path := value.RepoRoot.Resolve(expand(p.run, name, func(name string, at source.Span) value.Value {
			return step.Env.Get(name).OrOpaque("$"+name, at)
		}))
		if glob := strings.IndexAny(string(path), "*?[{"); glob >= 0 {
			path = (path[:glob] + "x").Dir()
		}
		paths = append(paths, path)
	}
	return paths
}

func (p *pipelineRun) keepArtifacts(j *job, step flow.Step) {
	artifacts := j.artifacts
	for _, path := range p.keptPaths(artifacts, step) {
		p.artifacts = append(p.artifacts, path)
		if p.run.World.Files().Lookup(path).State == overlay.Missing {
			p.run.FillTree(path, artifacts.Span())
		}
	}
	for _, name := range artifacts.Get("reports").Get("dotenv").Each() {
		for _, line := range p.run.World.Files().Lookup(value.RepoRoot.Resolve(name)).Content().Split("\n") {
			if key, assigned, found := line.Cut("="); found && key.IsKnown() {
				p.reported[key.KnownText()] = engine.Either(key.KnownText(), p.reported[key.KnownText()], assigned)
			}
		}
	}
}

// controller returns the machine that a job runs on. Tags pick a runner of the owner's, which may ignore the image.
func (p *pipeline) controller(j *job) flow.Controller {
	image, tags := j.image, p.setting(j.body, "tags")
	if !image.IsSet() || len(tags.Each()) > 0 || j.body.IsOpen() {
		return flow.Controller{Kind: flow.SelfHosted, At: tags.Span().Or(j.At)}
	}
	user := image.Dig("docker", "user").Or(value.Literal("root")).KnownText()
	return flow.Controller{Kind: flow.Hosted, At: image.Span(), User: user, Assumed: value.FreshContainer}
}

// runLines runs the lines of a script in one shell.
func (p *pipeline) runLines(run *engine.Run, lines []value.Value, step flow.Step) {
	var readable []value.Value
	for _, line := range lines {
		if line.Kind() == value.String {
			readable = append(readable, line)
		} else if line.Kind() == value.Unknown {
			run.Unread(step, "a part of the job's script", "it is in an include that is not in the repository")
			step.DirGuessed = true
		}
	}
	if len(readable) > 0 {
		run.Shell(run.Meter().Join(readable[0].Span(), "\n", readable), shell.Context{Step: step, Errexit: true, Pipefail: true})
	}
}
