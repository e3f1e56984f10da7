package lsp

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"go.lsp.dev/protocol"

	"seamlint/internal/handoff"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
	"seamlint/internal/value/yamltree"
)

// definition goes from a name to what supplies it, in any launch or root module.
func (s *server) definition(params *protocol.DefinitionParams) []protocol.Location {
	var places seq.Set[protocol.Location]
	if r, cursor := s.cursorAt(params.TextDocumentPositionParams); r != nil {
		for _, find := range []func(*handoff.Model, source.Span) []source.Span{outputsRead, namesRead, groupsTargeted, templateArguments} {
			for _, at := range find(r.result.Model, cursor) {
				if !at.IsZero() {
					places.Add(r.locationOf(at))
				}
			}
			if len(places.Items) > 0 {
				break
			}
		}
	}
	return append([]protocol.Location{}, places.Items...)
}

// outputsRead finds the block of an output, from its name or from elsewhere in the command that reads it.
func outputsRead(model *handoff.Model, cursor source.Span) (blocks []source.Span) {
	reads := seq.Filter(model.OutputReads, func(read *handoff.OutputRead) bool { return read.Name.Span().Contains(cursor) })
	if len(reads) == 0 {
		reads = seq.Filter(model.OutputReads, func(read *handoff.OutputRead) bool { return read.At.FirstLine().Contains(cursor) })
	}
	for _, read := range reads {
		if read.Root != nil {
			output, _ := read.Root.Output(read.Name.KnownText())
			blocks = append(blocks, output.At)
		}
	}
	return blocks
}

// namesRead finds what supplies a variable, group or host that Jinja reads.
func namesRead(model *handoff.Model, cursor source.Span) (suppliers []source.Span) {
	written := asKeywords(cursor)
	for _, launch := range slices.Concat(model.Launches, model.OnMachine) {
		near := play.Run{Inventory: launch.Inventory}
		loadsFile := slices.Contains(launch.VarsFiles, value.RepoPath(cursor.Path()))
		for _, p := range seq.Filter(launch.Plays, func(p *play.Play) bool { return !p.Opaque }) {
			part := *p
			part.Tasks = tasksAt(p, cursor, written, loadsFile)
			near.Plays = append(near.Plays, &part)
		}
		suppliers = append(suppliers, near.SuppliersAt(cursor.File, cursor.Start)...)
	}
	return suppliers
}

// tasksAt returns the tasks of a play that may read what is at the cursor. For Jinja in no task that runs, such
// as a variable's value or the condition of a block, one that reads all of the file stands in.
func tasksAt(p *play.Play, cursor source.Span, written *play.Action, loadsFile bool) []*play.Task {
	inFile := seq.Filter(p.Tasks, func(task *play.Task) bool { return task.At.File == cursor.File && task.Section != play.Gathering })
	switch around := seq.Filter(inFile, func(task *play.Task) bool { return task.At.Contains(cursor) }); {
	case len(around) > 0:
		return around
	case p.At.Contains(cursor) || loadsFile:
		return []*play.Task{{Action: written, Home: new(play.Home)}}
	case len(inFile) > 0 && p.At.File != cursor.File:
		return []*play.Task{{Action: written, Home: new(play.Home), Context: inFile[0].Context}}
	}
	return seq.Filter(p.Tasks, func(task *play.Task) bool { return task.Module == "template" })
}

// asKeywords returns an action with a file's YAML as its variables, and with the condition at the cursor.
func asKeywords(cursor source.Span) *play.Action {
	tree, _ := yamltree.Parse(value.FileDoc(cursor.File), yamltree.Ansible) // what is no YAML reads nothing
	keywords := []value.Entry{{Key: "vars", Value: tree}, {Key: "when", Value: conditionAt(cursor, tree)}}
	return &play.Action{Keywords: value.NewMap(keywords, cursor)}
}

// conditionAt returns the value of the `when` that holds the cursor, or Absent.
func conditionAt(cursor source.Span, tree value.Value) value.Value {
	holdsCursor := func(v value.Value) bool { return v.Span().Contains(cursor) }
	for _, entry := range tree.Entries() {
		if holdsCursor(entry.Value) && entry.Key == "when" {
			return entry.Value
		} else if holdsCursor(entry.Value) {
			return conditionAt(cursor, entry.Value)
		}
	}
	if item := seq.Find(tree.Items(), holdsCursor); item.IsSet() {
		return conditionAt(cursor, item)
	}
	return value.Value{}
}

// playsAt yields the plays whose hosts keyword is at the cursor, with their launches.
func playsAt(model *handoff.Model, cursor source.Span) iter.Seq2[*handoff.Launch, *play.Play] {
	return func(yield func(*handoff.Launch, *play.Play) bool) {
		for _, launch := range slices.Concat(model.Launches, model.OnMachine) {
			for _, p := range launch.Plays {
				if hostsKeyword(p).Contains(cursor) && !yield(launch, p) {
					return
				}
			}
		}
	}
}

// hostsKeyword is the span from the word hosts to the end of a play's pattern.
func hostsKeyword(p *play.Play) source.Span {
	at := p.Pattern.Span()
	if !p.At.Contains(at) {
		return at
	}
	if start := strings.LastIndex(at.File.Text[p.At.Start:at.Start], "hosts"); start >= 0 {
		at.Start = p.At.Start + start
	}
	return at
}

// groupsTargeted finds what makes the group or host under the cursor, or else all that a pattern stands for.
func groupsTargeted(model *handoff.Model, cursor source.Span) (makers []source.Span) {
	isPart := func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(`:,&!"'[]`, r) }
	for launch, p := range playsAt(model, cursor) {
		names := strings.FieldsFunc(p.Pattern.Skeleton("?"), func(r rune) bool { return !isPart(r) })
		if word := wordAt(cursor, isPart); slices.Contains(names, word) {
			names = []string{word}
		}
		for _, name := range names {
			makers = append(makers, makersOf(name, launch.Inventory, p)...)
		}
	}
	return makers
}

// makersOf finds a name of a pattern. For all, and for a wildcard, the lines of the play's hosts stand in.
func makersOf(name string, inventory *play.Inventory, p *play.Play) (makers []source.Span) {
	if group := seq.Find(inventory.Groups, func(group *play.Group) bool { return group.Name == name }); group != nil && !group.At.IsZero() {
		return []source.Span{group.MadeAt()}
	} else if host := seq.Find(inventory.Hosts, func(host *play.Host) bool { return host.Name.KnownText() == name }); host != nil {
		return []source.Span{host.Name.Span()}
	} else if name == "all" || strings.ContainsAny(name, "*?~") {
		for _, host := range p.Hosts {
			makers = append(makers, host.Name.Span())
		}
	}
	return makers
}

// templateArguments finds where Terraform gives a template the variable under the cursor.
func templateArguments(model *handoff.Model, cursor source.Span) (arguments []source.Span) {
	word := wordAt(cursor, func(r rune) bool { return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	before := cursor.File.Text[:cursor.Start]
	if max(strings.LastIndex(before, "${"), strings.LastIndex(before, "%{")) <= strings.LastIndex(before, "}") {
		return nil // it is plain text
	}
	for _, root := range model.AllRoots() {
		for _, call := range root.TemplateCalls() {
			if entry, given := call.Given.Entry(word); given && call.Template.Contains(cursor) {
				arguments = append(arguments, entry.At)
			}
		}
	}
	return arguments
}

func wordAt(cursor source.Span, isPart func(rune) bool) string {
	before, after := cursor.File.Text[:cursor.Start], cursor.File.Text[cursor.Start:]
	return before[len(strings.TrimRightFunc(before, isPart)):] + after[:len(after)-len(strings.TrimLeftFunc(after, isPart))]
}
