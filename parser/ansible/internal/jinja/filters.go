package jinja

import (
	"path"
	"strings"
	"unicode/utf8"

	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/internal/value/yamltree"
)

// function is a filter or a method. It returns Absent for what it cannot work out.
type function func(r *rendering, input value.Value, args []value.Value) value.Value

var filters = map[string]function{
	"bool": toBool, "int": toInt, "string": toString, "list": toList,
	"lower": onText(strings.ToLower), "upper": onText(strings.ToUpper),
	"trim": trim, "replace": replace, "split": split, "join": join, "quote": quote,
	"first": first, "last": last, "length": length, "count": length, "dict2items": dictToItems,
	"dirname": dirname, "basename": onText(func(name string) string { _, base := path.Split(name); return base }),
	"expanduser": expandUser, "realpath": realPath,
	"from_json": decode, "from_yaml": decode, "to_json": encode, "to_nice_json": encode,
	"selectattr": selectEqual, "ternary": ternary, "mandatory": unchanged, "safe": unchanged,
}

var methods = map[string]function{
	"lower": onText(strings.ToLower), "upper": onText(strings.ToUpper),
	"strip": trim, "replace": replace, "split": split, "get": get,
	"startswith": comparing(strings.HasPrefix), "endswith": comparing(strings.HasSuffix),
	"keys":   overEntries(func(key, _ value.Value) value.Value { return key }),
	"values": overEntries(func(_, member value.Value) value.Value { return member }),
	"items": overEntries(func(key, member value.Value) value.Value {
		return value.NewList([]value.Value{key, member}, key.Span())
	}),
}

func (r *rendering) filter(x *expr) value.Value {
	switch {
	case (x.text == "default" || x.text == "d") && len(x.args) > 1:
		return r.fallback(x)
	case x.text == "map" && len(x.args) == 2 && x.args[1].label == "attribute":
		return r.pluck(r.eval(x.args[0]), r.eval(x.args[1]))
	case filters[x.text] != nil:
	case r.KnownOnly:
		return skipped
	default:
		return value.NewDerived(x.text, r.at, r.inputs(x.args)...)
	}
	args := r.all(x.args)
	return r.apply(filters, x.text, args[0], args[1:])
}

func (r *rendering) apply(table map[string]function, name string, input value.Value, args []value.Value) value.Value {
	if apply := table[name]; apply != nil && r.SpendOn(input) {
		// A copy, since what a function in a table is given goes to the heap.
		if result := apply(new(*r), input, args); result.Kind() != value.Absent {
			return r.bounded(result, r.at)
		}
	}
	if r.KnownOnly {
		return skipped
	}
	return value.NewDerived(name, r.at, append([]value.Value{input}, args...)...)
}

func (r *rendering) fallback(x *expr) value.Value {
	input := r.optional(x.args[0])
	kept := defined(input)
	if kept == value.Yes && input.Kind() != value.Unknown && len(x.args) > 2 {
		kept = Truthy(r.eval(x.args[2])).Not().Or(Truthy(input))
	}
	switch kept {
	case value.Yes:
		return input
	case value.No:
		return r.eval(x.args[1])
	default:
		if r.KnownOnly {
			return skipped
		}
		return value.NewOneOf("default", r.at, input, r.eval(x.args[1]))
	}
}

func (r *rendering) pluck(list, attribute value.Value) value.Value {
	if list.Kind() != value.List || !attribute.IsKnown() || !r.Spend(len(list.Items())*attribute.Size()) {
		return value.NewDerived("map", r.at, list, attribute)
	}
	items, _ := Members(list)
	for _, key := range attribute.Split(".") {
		for i, item := range items {
			items[i] = r.member(item, key).OrOpaque(key.KnownText(), r.at)
		}
	}
	return like(list, value.NewList(items, r.at))
}

func unchanged(_ *rendering, input value.Value, _ []value.Value) value.Value { return input }

func onText(change func(string) string) function {
	return func(r *rendering, input value.Value, _ []value.Value) value.Value {
		text, known := printed(input).Text()
		if !known {
			return value.Value{}
		}
		return value.NewText(change(text), r.at).Inheriting(input)
	}
}

func toBool(r *rendering, input value.Value, _ []value.Value) value.Value {
	if !input.IsKnown() {
		return value.Value{}
	}
	return r.boolean(input.Truth() == value.Yes)
}

func toInt(r *rendering, input value.Value, _ []value.Value) value.Value {
	if number, ok := input.Int(); ok {
		return value.NewInt(number, r.at).Inheriting(input)
	}
	return value.Value{}
}

func toString(r *rendering, input value.Value, _ []value.Value) value.Value {
	return value.Concat(r.at, printed(input))
}

func toList(r *rendering, input value.Value, _ []value.Value) value.Value {
	if input.Kind() != value.List && input.Kind() != value.Map {
		return value.Value{}
	}
	items, _ := Members(input)
	return like(input, value.NewList(items, r.at))
}

func trim(_ *rendering, input value.Value, args []value.Value) value.Value {
	switch {
	case len(args) == 0 && input.Kind() == value.Unknown:
		return input
	case len(args) == 0 && input.Kind() == value.String:
		return input.Trim(blanks)
	case len(args) == 1 && input.Kind() == value.String && input.IsKnown() && args[0].IsKnown():
		return input.Trim(args[0].KnownText())
	}
	return value.Value{}
}

func replace(r *rendering, input value.Value, args []value.Value) value.Value {
	if len(args) != 2 {
		return value.Value{}
	}
	return join(r, split(r, input, args[:1]), args[1:])
}

func split(r *rendering, input value.Value, args []value.Value) value.Value {
	text, known := input.Text()
	if len(args) != 1 || !known || args[0].KnownText() == "" || !r.Spend(strings.Count(text, args[0].KnownText())) {
		return value.Value{}
	}
	return value.NewList(input.Split(args[0].KnownText()), r.at)
}

func join(r *rendering, input value.Value, args []value.Value) value.Value {
	var separator value.Value
	if len(args) == 1 {
		separator = args[0]
	}
	if input.Kind() != value.List || len(args) > 1 || len(input.Items())*separator.Size() > maxSize {
		return value.Value{}
	}
	var parts []value.Value
	items, _ := Members(input)
	for i, item := range items {
		if i > 0 {
			parts = append(parts, separator)
		}
		parts = append(parts, printed(item))
	}
	return like(input, value.Concat(r.at, parts...))
}

func quote(r *rendering, input value.Value, _ []value.Value) value.Value {
	if strings.Contains(input.Skeleton(""), "'") {
		return value.Value{}
	}
	mark := value.NewText("'", r.at)
	return value.Concat(r.at, mark, input, mark)
}

func first(r *rendering, input value.Value, _ []value.Value) value.Value {
	return r.member(input, value.NewInt(0, r.at))
}

func last(r *rendering, input value.Value, _ []value.Value) value.Value {
	return r.member(input, value.NewInt(-1, r.at))
}

func length(r *rendering, input value.Value, _ []value.Value) value.Value {
	if input.Kind() == value.String && input.IsKnown() {
		return value.NewInt(utf8.RuneCountInString(input.KnownText()), r.at)
	}
	if input.Kind() < value.List || input.IsOpen() {
		return value.Value{}
	}
	return value.NewInt(len(input.Items())+len(input.Entries()), r.at)
}

func overEntries(item func(key, member value.Value) value.Value) function {
	return func(r *rendering, input value.Value, _ []value.Value) value.Value {
		if input.Kind() != value.Map {
			return value.Value{}
		}
		var items []value.Value
		for _, entry := range input.Entries() {
			items = append(items, item(entry.Name(), input.Get(entry.Key)))
		}
		return like(input, value.NewList(items, r.at))
	}
}

func dictToItems(r *rendering, input value.Value, args []value.Value) value.Value {
	if len(args) > 0 { // they rename the members
		return value.Value{}
	}
	return overEntries(KeyValue)(r, input, args)
}

// KeyValue returns the item that dict2items and with_dict make of a member of a map.
func KeyValue(key, member value.Value) value.Value {
	return value.NewMap([]value.Entry{{Key: "key", Value: key}, {Key: "value", Value: member}}, key.Span())
}

func get(r *rendering, input value.Value, args []value.Value) value.Value {
	if len(args) == 0 || input.Kind() != value.Map {
		return value.Value{}
	}
	found := r.member(input, args[0])
	if found.Kind() == value.Absent && len(args) > 1 {
		return args[1]
	}
	return found
}

func dirname(_ *rendering, input value.Value, _ []value.Value) value.Value {
	doc := value.NewDoc(input)
	slash := strings.LastIndexByte(doc.Text, '/')
	if input.Kind() != value.String || doc.HasToken(doc.Text[slash+1:]) {
		return value.Value{}
	}
	if input.KnownText() == string(value.RepoRoot) {
		return value.RepoRoot.Dir().Value()
	}
	return doc.Slice(0, max(slash, min(slash+1, 1)))
}

func expandUser(r *rendering, input value.Value, _ []value.Value) value.Value {
	if text := input.Skeleton("?"); text != "~" && !strings.HasPrefix(text, "~/") {
		return input
	}
	return value.Home.ResolveHome(input).Value().At(r.at)
}

func realPath(r *rendering, input value.Value, _ []value.Value) value.Value {
	return r.Dir.Resolve(input).Value().At(r.at)
}

func decode(r *rendering, input value.Value, _ []value.Value) value.Value {
	if input.Kind() == value.Unknown {
		return input
	}
	if input.Kind() != value.String || input.Size() > source.MaxFileSize || !r.Spend(input.Size()/8) {
		return value.Value{}
	}
	decoded, err := yamltree.Parse(value.NewDoc(input), yamltree.Ansible)
	if err != nil {
		return value.Value{}
	}
	return decoded
}

func encode(r *rendering, input value.Value, _ []value.Value) value.Value {
	return value.EncodeJSON(input, r.at)
}

func ternary(r *rendering, input value.Value, args []value.Value) value.Value {
	if len(args) != 2 {
		return value.Value{}
	}
	return r.pick(Truthy(input), args[0], args[1])
}
