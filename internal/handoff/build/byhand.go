package build

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"seamlint/internal/handoff"
	"seamlint/internal/handoff/flow"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// launchByHand infers a launch for each playbook that nothing imports or starts. A document's run of a part of
// a playbook, or its dry run, does not stand for a plain one.
func (b *builder) launchByHand(playbooks []string) {
	started := map[string]bool{}
	note := func(launches []*handoff.Launch) {
		for _, launch := range launches {
			if given := launch.Options; b.InDocument(launch.At) && (given.Check || given.Limit.IsSet() || len(given.Tags)+len(given.SkipTags) > 0) {
				continue
			}
			for _, playbook := range launch.Playbooks {
				started[b.Repo.Stat(repoName(playbook.Path)).Real] = true
			}
			for _, p := range launch.Plays {
				started[p.At.Path()] = true // the template of a generated playbook, too
			}
		}
	}
	note(b.Launches)
	note(b.OnMachine)
	recorded := map[string][]*handoff.Launch{} // by the folder from which a person would run their playbooks
	for _, launch := range b.Launches {
		if dir, inside := launch.PlaybookDir().InRepo(); inside && showsFlags(launch) {
			recorded[b.workDirFor(dir)] = append(recorded[b.workDirFor(dir)], launch)
		}
	}
	for _, launch := range slices.Clone(b.Launches) {
		b.Guard("reading "+launch.Title(), func() { b.followWithGenerated(launch) })
	}
	var jobs []flowJob
	for _, playbook := range playbooks {
		if b.Projects.Imported[playbook] || started[b.Repo.Stat(playbook).Real] {
			continue
		}
		file, err := b.Repo.Read(playbook)
		if err != nil {
			continue
		}
		if b.shipped[playbook] {
			b.Gaps = append(b.Gaps, source.Gap{At: file.FirstWords(), What: "this playbook", Reason: "Terraform sends it to a machine, where it runs"})
			continue
		}
		jobs = append(jobs, flowJob{
			where: "reading " + playbook, size: strings.Count(file.Text, "import_playbook"), isMoot: func() bool { return started[file.Path] },
			follow: func(b *builder) {
				inferred := b.inferLaunches(playbook, file.FirstWords(), recorded)
				b.inTurn(func() { note(inferred) })
			},
		})
	}
	b.followAll(jobs)
}

// followWithGenerated follows a document's command again when the inventory that it names is not there, and Terraform
// writes one of that name elsewhere in the project: the reader copies it, or the document is out of date.
func (b *builder) followWithGenerated(shown *handoff.Launch) {
	if !b.InDocument(shown.At) || shown.InTutorial() || len(shown.Hosts) > 0 || len(shown.RemotePlays()) == 0 ||
		len(shown.Options.Inventories) != 1 || len(shown.Playbooks) != 1 {
		return
	}
	named := shown.Step.Dir.ResolveHome(shown.Options.Inventories[0])
	if !named.IsKnown() || !named.Under(value.RepoRoot) || shown.Flow.Disk.Holds(named) {
		return
	}
	written := seq.Filter(b.Generated.Written(), func(file *overlay.Written) bool {
		if file.Resource == nil || !file.Path.IsKnown() || file.Path.Base() != named.Base() {
			return false
		}
		dir := file.Resource.Block.Root.Dir
		return slices.ContainsFunc(shown.Roots, func(root *handoff.Root) bool { return root.Dir == dir }) ||
			len(shown.Roots) == 0 && source.Within(shown.Project(), dir) && file.Path.Dir().Base() == named.Dir().Base()
	})
	if len(written) == 1 {
		way := imitate(shown)
		way.options.Inventories, way.like = []value.Value{written[0].Path.Value()}, nil
		if file, err := b.Repo.Read(repoName(shown.Playbooks[0].Path)); err == nil {
			b.follow(way, shown.Playbooks[0].Path.Value().At(file.FirstWords()))
		}
	}
}

// maxReadings bounds the ways to run one playbook by hand that are each followed.
const maxReadings = 6

// inferLaunches follows each way in which a person may run a playbook.
func (b *builder) inferLaunches(playbook string, at source.Span, recorded map[string][]*handoff.Launch) []*handoff.Launch {
	readings := b.readingsOf(playbook, recorded)
	rivals := &handoff.Rivals{Gap: source.Gap{
		At: at, What: "how this playbook is run", Reason: "the project shows several ways, and they differ", Help: handoff.DeclareLaunch,
	}}
	if len(readings) > maxReadings {
		rivals.Reason = fmt.Sprintf("the project shows more than the %d ways that are followed", maxReadings)
		readings = []reading{{dir: readings[0].dir, options: play.Options{Inventories: []value.Value{value.NewOpaque("an inventory", at)}}}}
		b.Repo.NoteGap(rivals.Gap)
	}
	for _, way := range readings {
		launch := b.follow(way, value.RepoPath(playbook).Value().At(at))
		if launch.Run != nil {
			rivals.Launches = append(rivals.Launches, launch)
		}
		if launch.Run == nil || len(launch.RemotePlays())+len(launch.Missing) == 0 {
			break // the other readings can show no more
		}
	}
	if len(rivals.Launches) > 1 {
		for _, launch := range rivals.Launches {
			launch.Rivals = rivals
		}
	}
	return rivals.Launches
}

func (b *builder) follow(way reading, playbook value.Value) *handoff.Launch {
	at, disk := playbook.Span(), b.Generated
	if way.like != nil && !seq.Every(way.like.Inventory.Sources, b.isAlwaysThere) {
		disk = way.like.Flow.Disk // the person has run that flow first
	}
	if way.root != nil {
		disk = way.root.DefaultApply.Disk
	}
	w := b.newWalk(flow.Flow{Kind: flow.ByHand, At: at}, disk.Fork())
	launch := &handoff.Launch{At: at, Inferred: true, Step: flow.Step{At: at, Dir: way.dir, Env: way.env, DirGuessed: true}, Options: way.options}
	launch.Options.Playbooks = []value.Value{playbook}
	if way.like != nil {
		w.Roots, w.Reads = slices.Clone(way.like.Roots), maps.Clone(way.like.Flow.Reads)
	}
	if way.root != nil {
		w.Roots = []*handoff.Root{way.root}
	}
	w.launch(launch)
	return launch
}

// isAlwaysThere reports whether an inventory source needs no flow but the applies.
func (b *builder) isAlwaysThere(inventory *play.InventorySource) bool {
	return inventory.Entry.Written == nil || b.Generated.Lookup(inventory.Entry.Path).Written == inventory.Entry.Written
}

// workDirFor returns where a person would run a playbook: beside the nearest ansible.cfg of its project.
func (b *builder) workDirFor(dir string) string {
	for above := range b.Projects.UpToProject(dir) {
		if b.Generated.Lookup(value.RepoPath(above).Join("ansible.cfg")).State == overlay.File {
			return above
		}
	}
	return dir
}

func firstFew(names []string) string {
	const shown = 4
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

var (
	inventoryText = lazyre.New(`(?m)^\s*\[[\w:?-]+\]\s*$|\bansible_(ssh_)?host\b|^\s*"?(all|hosts|children)"?:`)
	otherFileName = lazyre.New(`(?i)known_hosts|_vars/|/id_(rsa|ecdsa|ed25519)$|\.(cfg|conf|sh|md|tpl|tftpl|toml|bak|pem|pub|key|crt)$`)
)

func isKeyAlone(content value.Value) bool {
	return seq.Every(content.Refs(), func(ref value.Ref) bool { return strings.Contains(ref.Attr, "_key_") })
}

// looksLikeInventory reports whether a generated file is evidently meant as an inventory.
func looksLikeInventory(file *overlay.Written) bool {
	if file.Tree || otherFileName.MatchString(string(file.Path)) {
		return false
	}
	text := file.Content.Skeleton("?")
	if handoff.IsInventoryName(file.Path.Base()) || handoff.IsInventoryName(file.Path.Dir().Base()) {
		return inventoryText.MatchString(text) || strings.Trim(text, "?\n ") == "" && !isKeyAlone(file.Content)
	}
	return inventoryText.MatchString(text) && strings.Contains(text, "ansible_") && !strings.Contains(text, "tasks:")
}
