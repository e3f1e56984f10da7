package command

import (
	"cmp"
	"slices"
	"strings"

	"seamlint/internal/budget"
	"seamlint/internal/reader/command/jq"
	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

// Filter is a run of a program that turns its input into output.
type Filter struct {
	At    source.Span
	Args  []value.Value
	Stdin value.Value
	Env   value.Env
	// Read returns the text of a file.
	Read    func(name value.Value) value.Value
	Results Results
	Budget  *budget.Budget
}

// jqCall is a command line of jq or yq.
type jqCall struct {
	Filter
	filter value.Value
	files  []value.Value
	vars   map[string]value.Value
	// letters holds the flags that take no value, each by its short name.
	letters string
}

var jqLetters = map[string]string{
	"--raw-output": "r", "--join-output": "j", "--compact-output": "c", "--null-input": "n", "--exit-status": "e",
	"--sort-keys": "S", "--monochrome-output": "M", "--raw-input": "R", "--slurp": "s", "--tab": "M",
}

// JQ returns what jq prints, or Absent when its command line is not understood.
func JQ(run Filter) value.Value {
	call := jqCall{Filter: run, vars: map[string]value.Value{}}
	for args := run.Args; len(args) > 0; args = args[1:] {
		switch text := args[0].Skeleton("?"); {
		case len(args) > 2 && slices.Contains([]string{"--arg", "--argjson", "--rawfile", "--slurpfile"}, text):
			call.vars["$"+args[1].KnownText()], args = call.variable(text, args[2]), args[2:]
		case text == "--indent" && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(text, "--"):
			call.letters += cmp.Or(jqLetters[text], "?")
		default:
			call.addWord(args[0])
		}
	}
	if strings.Trim(call.letters, "rjcneSMs") != "" {
		return value.Value{}
	}
	return call.run()
}

func (c *jqCall) addWord(word value.Value) {
	switch text := word.Skeleton("?"); {
	case len(text) > 1 && text[0] == '-':
		c.letters += text[1:]
	case !c.filter.IsSet():
		c.filter = word
	default:
		c.files = append(c.files, word)
	}
}

func (c *jqCall) variable(flag string, word value.Value) value.Value {
	switch flag {
	case "--argjson":
		return Decode(word, c.Results)
	case "--rawfile":
		return value.Concat(word.Span(), c.Read(word))
	case "--slurpfile":
		return value.NewList([]value.Value{Decode(c.Read(word), c.Results)}, word.Span())
	}
	return value.Concat(word.Span(), word)
}

var (
	yqFormat = lazyre.New(`^(?:-[opI]|--(?:output|input)-format)(=?(?:yaml|json|[yj\d]))?$`)
	// dashedKey matches a key that yq takes whole, and that jq would take for a subtraction.
	dashedKey = lazyre.New(`\.([A-Za-z_]\w*(?:-\w+)+)`)
	dataFile  = lazyre.New(`\w\.(json|ya?ml)$`)
)

// YQ returns what either program of that name prints, or Absent. YAML is given as JSON, which means the same.
func YQ(run Filter) value.Value {
	call := jqCall{Filter: run}
	for args := run.Args; len(args) > 0; args = args[1:] {
		text := args[0].Skeleton("?")
		switch format := yqFormat.FindStringSubmatch(text); {
		case format != nil && format[1] == "" && len(args) > 1:
			args = args[1:]
		case format != nil || slices.Contains([]string{"e", "eval", "-", "--prettyPrint"}, text):
		case !call.filter.IsSet() && dataFile.MatchString(text):
			call.files = append(call.files, args[0])
		default:
			call.addWord(args[0])
		}
	}
	if strings.Trim(call.letters, "rPyYMNe") != "" {
		return value.Value{}
	}
	if doc := value.NewDoc(call.filter); dashedKey.MatchString(doc.Text) && !strings.Contains(doc.Text, `\(`) {
		call.filter = doc.Decode(dashedKey.ReplaceAllString(doc.Text, `."$1"`), 0, len(doc.Text))
	}
	call.letters = "r"
	return call.run()
}

func (c *jqCall) has(letters string) bool { return strings.ContainsAny(c.letters, letters) }

func (c *jqCall) inputs() []value.Value {
	if c.has("n") {
		return []value.Value{value.NewNull(c.At)}
	}
	texts := []value.Value{c.Stdin.OrOpaque("input", c.At)}
	if len(c.files) > 0 {
		texts = nil
	}
	for _, name := range c.files {
		texts = append(texts, c.Read(name))
	}
	inputs := make([]value.Value, len(texts))
	for i, text := range texts {
		if inputs[i] = jq.PastLimit(c.At); c.Budget.Spend(text.Size() / jq.BytesPerStep) {
			inputs[i] = Decode(text, c.Results)
		}
	}
	if c.has("s") {
		return []value.Value{value.NewList(inputs, c.At).Opened()} // one text may hold several documents
	}
	return inputs
}

func (c *jqCall) run() value.Value {
	inputs := c.inputs()
	if text := strings.TrimSpace(c.filter.Skeleton("?")); (text == "" || text == ".") && len(c.files) == 0 && !inputs[0].IsText() &&
		c.Results.Data(c.Stdin).Kind() != value.Absent && len(inputs[0].Items()) == 0 {
		return c.Stdin // it is still what Terraform printed
	}
	results, open := jq.Run(jq.Program{
		Filter: c.filter.Or(value.NewText(".", c.At)), Vars: c.vars, Env: c.Env, Budget: c.Budget, Pick: c.Results.Pick,
		Decode: func(text value.Value) value.Value { return Decode(text, c.Results) },
	}, inputs)
	var parts []value.Value
	for _, result := range results {
		if !c.Budget.Spend(result.Size() / jq.BytesPerStep) {
			return jq.PastLimit(c.At)
		}
		if parts = append(parts, c.print(result)); !c.has("j") {
			parts = append(parts, newline)
		}
	}
	if open {
		return value.Concat(c.At, parts...).Opened()
	}
	return value.Concat(c.At, parts...)
}

func (c *jqCall) print(result value.Value) value.Value {
	style := value.JSONStyle{KeepOrder: !c.has("S")}
	if !c.has("c") {
		style.Indent = "  "
	}
	switch {
	case IsOutputEntry(result):
		return value.Concat(c.At, result.At(c.filter.Span())) // left whole, so that it is known wherever it goes
	case result.IsText() && c.has("rj"):
		return result
	case result.IsText():
		return PrintJSON(result, style, readOf(result).Or(c.At))
	}
	return PrintJSON(result, style, c.At)
}
