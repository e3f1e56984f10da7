// Package build makes the model of the handoff. It alone follows the links between the readers: Terraform starts
// scripts, scripts start Ansible, and Ansible starts Terraform.
package build

import (
	"path"
	"slices"
	"strings"

	"seamlint/internal/budget"
	"seamlint/internal/handoff"
	"seamlint/internal/handoff/flow"
	"seamlint/internal/handoff/infra"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/reader/runner"
	"seamlint/internal/reader/shell"
	"seamlint/internal/source"
	"seamlint/internal/source/memo"
	"seamlint/internal/source/parallel"
	"seamlint/internal/value"
	"seamlint/parser/ansible"
	"seamlint/parser/hcl"
)

// builder holds the readers, and what is needed only until the model is finished.
type builder struct {
	*handoff.Model
	options   handoff.Options
	terraform *hcl.Loader
	ansible   *ansible.Loader
	scripts   *shell.Reader

	*caches

	// These are the results of flows. Followed is the model's, unless the builder isApart; see followAll.
	*handoff.Followed
	walks     []*walk
	applies   []*handoff.Event
	adHoc     []source.Span // runs of a single module
	isApart   bool
	postponed []func()

	writers map[value.Path][]*handoff.Root // of each generated file
	shipped map[string]bool                // files that Terraform sends to a machine
	// shippedScripts holds the shell scripts among them.
	shippedScripts map[*handoff.Root][]string
	// shippedTo holds the machines that each such script is sent to.
	shippedTo  map[string][]*cloud.Machine
	automation automation
}

// caches holds what any flow may be the first to ask for.
type caches struct {
	indexes  memo.Map[*handoff.Root, *machineIndex]
	paired   memo.Map[string, []*handoff.Root] // by project
	repeats  memo.Map[string, *budget.Reserve] // by project
	devShell memo.Map[string, []value.Entry]   // see devShellVariables
	looksUp  memo.Map[*source.File, bool]
	pins     memo.Map[string, *handoff.CorePin]
}

// Model reads the repository.
func Model(repo *source.Repo, options handoff.Options) *handoff.Model {
	b := &builder{
		Model: &handoff.Model{
			Repo: repo, Generated: overlay.New(repo), Documents: map[*source.File]bool{},
			Cancel: options.Cancel,
		},
		options:   options,
		terraform: hcl.NewLoader(repo),
		ansible:   ansible.NewLoader(repo),
		scripts:   shell.NewReader(repo),

		caches:         new(caches),
		writers:        map[value.Path][]*handoff.Root{},
		shipped:        map[string]bool{},
		shippedScripts: map[*handoff.Root][]string{},
		shippedTo:      map[string][]*cloud.Machine{},
	}
	b.Followed = &b.Model.Followed
	b.scripts.RenderJinja = ansible.RenderTemplate
	finder := runner.New(b.scripts)
	var rootDirs, playbooks []string
	b.Guard("finding Terraform's files", func() { rootDirs = b.terraform.RootDirs() })
	b.Guard("finding playbooks", func() { playbooks = b.ansible.Playbooks() })
	defer parallel.Ahead(b.workAhead(finder, rootDirs, playbooks))()
	b.Projects = newProjects(rootDirs, playbooks)
	b.scripts.SplitByProject(func(name string) string { return b.Projects.FolderOf(path.Dir(name)) })

	// Each stage learns which scripts and playbooks are started by others, so the order matters.
	b.applyEachRoot(rootDirs)
	b.runDeclared()
	b.Guard("finding pipelines and Make targets", func() { b.runFlows(finder.Entries()...) })
	b.Guard("finding scripts", func() {
		for entry := range b.scripts.Scripts() {
			b.runFlows(entry)
		}
	})
	b.Guard("finding other programs that start Ansible", b.findStarters)
	if len(playbooks) > 0 {
		b.Guard("finding inventories", b.findAnsibleFiles)
		b.launchByHand(playbooks)
	}
	b.Guard("finding AWX's jobs", b.findJobs)
	if b.Spoilt {
		return b.Model
	}
	b.finish()
	b.Guard("finding what else starts Ansible", b.findUnfollowed)
	return b.Model
}

// workAhead lists what the stages will ask for and can be done apart from them, in the order of need.
func (b *builder) workAhead(finder *runner.Finder, rootDirs, playbooks []string) []func() {
	jobs := []func(){finder.ReadAhead}
	for _, dir := range slices.Backward(rootDirs) { // to meet the first stage, which starts from the front
		jobs = append(jobs, func() { b.terraform.Load(dir, b.withUserInputs(infra.Inputs{})) })
	}
	if len(playbooks) == 0 {
		return jobs
	}
	jobs = append(jobs, b.ansible.RoleReads()...)
	for _, name := range b.Repo.Files() {
		jobs = append(jobs, func() {
			if _, special := specialFolder(name); special == "" {
				b.ansible.IsInventory(name)
			}
		})
	}
	return jobs
}

// applyEachRoot follows a plain `terraform apply` in every root module.
func (b *builder) applyEachRoot(dirs []string) {
	for _, dir := range dirs {
		b.Guard("reading "+dir, func() {
			root := b.root(dir, infra.Inputs{})
			if root == nil {
				return
			}
			b.Roots = append(b.Roots, root)
			w := b.newWalk(flow.Flow{Kind: flow.DefaultApply, Name: dir, At: root.At}, overlay.New(b.Repo))
			root.DefaultApply = w.Flow
			w.apply(&handoff.Event{Kind: handoff.Apply, Root: root})
			b.findOnMachine(root)
		})
	}
	b.layGenerated()
}

// layGenerated collects the files that the roots write. Where two write one path, its content is unknown.
func (b *builder) layGenerated() {
	for _, root := range b.Roots {
		for _, file := range root.DefaultApply.Disk.Written() {
			if !file.Path.IsKnown() && !file.Path.Under(value.RepoRoot) {
				continue // it could be anywhere, and must not blur other projects
			}
			if earlier := b.writers[file.Path]; len(earlier) == 0 || earlier[len(earlier)-1] != root {
				b.writers[file.Path] = append(earlier, root)
			}
			if len(b.writers[file.Path]) > 1 {
				file = &overlay.Written{Path: file.Path, At: file.At, Name: file.Name, Tree: file.Tree}
			}
			b.Generated.Write(file)
		}
	}
}

func (b *builder) runFlows(entries ...shell.Entry) {
	jobs := make([]flowJob, len(entries))
	for i, entry := range entries {
		jobs[i] = flowJob{where: "reading " + entry.At.Path(), follow: func(b *builder) { entry.Run(b.newWalk(entry.Flow, b.Generated.Fork())) }}
		if entry.Kind == flow.Document {
			b.Documents[entry.At.File] = true
			jobs[i].size = strings.Count(entry.At.File.Text, "ansible-playbook") // it is one flow, however many it shows
		}
	}
	b.followAll(jobs)
}

func (b *builder) runDeclared() {
	for _, declared := range b.options.Launches {
		b.Guard("reading "+declared.At.String(), func() {
			w := b.newWalk(flow.Flow{Kind: flow.Declared, At: declared.At}, b.Generated.Fork())
			step := flow.Step{At: declared.At, Dir: value.RepoPath(declared.Dir)}
			root := b.rootFor(declared.Dir)
			if declared.Terraform != "" {
				root = b.root(declared.Terraform, infra.Inputs{})
			}
			w.noteRoot(root)
			if declared.Chained {
				w.apply(&handoff.Event{Kind: handoff.Apply, At: declared.At, Step: step, Root: root})
			}
			b.scripts.RunShell(declared.Command, shell.Context{Step: step}, w)
		})
	}
}

// finish works out what depends on several flows, once each has shown what it writes and applies.
func (b *builder) finish() {
	applied, parallelism := map[string]bool{}, map[string]value.Value{}
	for _, apply := range b.applies {
		if apply.Root != nil && apply.Flow != apply.Root.DefaultApply && !apply.Flow.IsDocument() {
			applied[apply.Root.Dir] = true
			parallelism[apply.Root.Dir] = apply.Parallelism.Or(parallelism[apply.Root.Dir])
		}
	}
	// A flow that applies a root knows its real inputs and environment, so the default apply gives way.
	b.withdraw(func(each *handoff.Flow) bool { return each.Kind == flow.DefaultApply && applied[each.Name] })
	b.dropUnfilled()
	for _, w := range b.walks {
		b.Flows = append(b.Flows, w.Flow)
	}
	b.Effects = handoff.CollectEffects(b.Flows)
	byRoot := map[string][]*handoff.Launch{}
	var connecting []flowJob
	for _, l := range b.Launches {
		for _, root := range l.Roots {
			byRoot[root.Dir] = append(byRoot[root.Dir], l)
			l.Parallelism = l.Parallelism.Or(parallelism[root.Dir])
		}
		if through := l.Before.ThroughApply; through > 0 {
			l.Parallelism = l.Before.Events[through-1].Parallelism
		}
		where := "reading " + l.At.String()
		b.Guard(where, func() {
			l.Core = b.coreOf(l)
			b.noteRolesPaths(l)
		})
		connecting = append(connecting, flowJob{where: where, follow: func(*builder) { findConnections(l) }})
	}
	b.followAll(connecting)
	for _, root := range b.Evaluated.Values() {
		root.Launches, root.Templates = byRoot[root.Dir], root.TemplateCalls()
	}
}

// withdraw forgets some flows, with all that they do.
func (b *builder) withdraw(unwanted func(*handoff.Flow) bool) {
	b.walks = slices.DeleteFunc(b.walks, func(w *walk) bool { return unwanted(w.Flow) })
	b.Launches = slices.DeleteFunc(b.Launches, func(l *handoff.Launch) bool { return unwanted(l.Flow) })
	b.OutputReads = slices.DeleteFunc(b.OutputReads, func(r *handoff.OutputRead) bool { return unwanted(r.Flow) })
	b.applies = slices.DeleteFunc(b.applies, func(e *handoff.Event) bool { return unwanted(e.Flow) })
}
