package python

import (
	"slices"
	"strings"

	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

// inspectors change nothing that they are given, and return nothing that can be followed.
var inspectors = []string{"len", "isinstance", "type", "bool", "any", "all", "repr", "hasattr", "min", "max", "sum"}

// actingFunction matches the functions of well-known modules that start programs or make files in ways that are not read.
var actingFunction = lazyre.New(`^(os\.(exec|spawn|fork|open|link|putenv|renames)|subprocess\.[a-z]|shutil\.(copy|unpack|make)|urllib.*urlretrieve)`)

// fromLibrary returns what a dotted name stands for.
func (in *interpreter) fromLibrary(name string) object {
	switch name {
	case "sys.argv":
		return in.sysArgv()
	case "sys.stdout":
		return &file{sink: in.stdout}
	case "sys.stderr":
		return &file{}
	case "sys.stdin":
		return &file{content: scalar{in.Stdin.OrOpaque("input", in.here())}}
	case "sys.executable":
		return in.text("python3")
	case "os.environ":
		return in.environ
	}
	return library(name)
}

func (in *interpreter) callLibrary(name string, args arguments) object {
	first := args.at(0)
	switch name {
	case "print":
		in.printCall(args)
		return in.none()
	case "sys.exit", "exit", "quit", "SystemExit":
		if in.halt = exited; truth(first) == value.Yes {
			in.halt = failed
		}
		return nil
	case "argparse.ArgumentParser", "parser.add_mutually_exclusive_group", "parser.add_argument_group":
		return library("parser")
	case "parser.add_subparsers":
		in.options = append(in.options, option{}) // it takes the first word, and all that follow
	case "parser.add_argument":
		in.addOption(args)
		return in.none()
	case "parser.parse_args":
		return in.parseArguments()
	case "parser.error":
		in.halt = failed
	case "str", "int", "string.Template":
		return first
	case "textwrap.dedent":
		return in.dedent(in.freeze(first))
	case "chr": // before 3.12, the only way to a line end in an f-string's field
		if code, _ := in.freeze(first).Int(); code == '\n' {
			return in.text("\n")
		}
	case "exec", "eval", "globals", "locals", "setattr", "getattr", "__import__":
		in.lose("it calls " + name + "(), which may do anything")
	}
	for _, family := range []func(string, arguments) object{in.callCollection, in.callCodec, in.callJinja, in.callFiles, in.callProgram} {
		if result := family(name, args); result != nil {
			return result
		}
	}
	if actingFunction.MatchString(name) {
		in.cannotFollow("it calls " + name + "(), which is not read")
	}
	if slices.Contains(inspectors, name) || strings.HasPrefix(name, "logging.") {
		return in.unknown()
	}
	return in.escapeArguments(args)
}

// record makes a library's object. Nothing lists its fields, so their order does not matter.
func (in *interpreter) record(fields map[string]object) *record {
	made := &record{fields: in.newDict()}
	for name, field := range fields {
		made.fields.slots[name] = &slot{object: field, branch: in.branch}
	}
	return made
}

// callCollection returns nil unless the function is one that makes or measures a collection.
func (in *interpreter) callCollection(name string, args arguments) object {
	first := args.at(0)
	switch name {
	case "len":
		if _, isScalar := first.(scalar); !isScalar && in.members(first).isCertain() {
			return in.number(len(in.members(first).items))
		}
	case "isinstance":
		return in.boolean(in.isInstance(first, args.at(1)))
	case "range":
		return in.countUp(args)
	case "list", "set", "tuple", "sorted":
		return in.members(in.orElse(first, &list{}))
	case "dict", "collections.OrderedDict":
		made := in.newDict()
		if first != nil {
			in.extend(made, first)
		}
		in.extendByKeywords(made, args)
		return made
	case "collections.defaultdict":
		made := in.newDict()
		if made.fallback = first; args.at(1) != nil {
			in.extend(made, args.at(1))
		}
		return made
	case "enumerate":
		return in.enumerate(args)
	case "zip":
		return in.zip(args.positional)
	}
	return nil
}

func (in *interpreter) isInstance(o, class object) value.Truth {
	actual := ""
	switch o := o.(type) {
	case *list:
		actual = "list"
	case *dict:
		actual = "dict"
	case scalar:
		if o.IsText() {
			actual = "str"
		}
	}
	if wanted, isLibrary := class.(library); isLibrary && actual != "" && slices.Contains([]library{"list", "dict", "str"}, wanted) {
		return value.TruthOf(string(wanted) == actual)
	}
	return value.Maybe
}

// maxRange bounds the rounds of a counted loop that are each followed.
const maxRange = 256

func (in *interpreter) countUp(args arguments) object {
	bounds := append([]object{in.number(0)}, args.positional...)
	if len(bounds) < 2 || len(bounds) > 3 {
		return in.unknown()
	}
	from, fromKnown := in.freeze(bounds[len(bounds)-2]).Int()
	to, toKnown := in.freeze(bounds[len(bounds)-1]).Int()
	if !fromKnown || !toKnown || to-from < 0 || to-from > maxRange {
		return in.unknown()
	}
	numbers := &list{at: in.here(), branch: in.branch}
	for number := from; number < to && in.spend(1); number++ {
		numbers.items = append(numbers.items, in.number(number))
	}
	return numbers
}

func (in *interpreter) enumerate(args arguments) object {
	members, start, known := in.members(args.at(0)), 0, true
	if given := in.join(args.at(1), args.keyword("start")); given != nil {
		start, known = in.freeze(given).Int()
	}
	for i, item := range members.items {
		position := in.number(start + i)
		if !members.isCertain() || !known {
			position = in.unknown()
		}
		members.items[i] = &list{items: []object{position, item}}
	}
	return members
}

func (in *interpreter) zip(collections []object) object {
	rows := &list{at: in.here()}
	for column, collection := range collections {
		members := in.members(collection)
		if !members.isCertain() || column > 0 && len(members.items) != len(rows.items) {
			return in.escape(collections...)
		}
		for i, item := range members.items {
			if column == 0 {
				rows.items = append(rows.items, &list{})
			}
			row := rows.items[i].(*list)
			row.items = append(row.items, item)
		}
	}
	return rows
}
