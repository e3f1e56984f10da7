package hcl

import (
	"strconv"
	"strings"

	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
	"seamlint/parser/hcl/internal/syntax"
)

// awsModule describes a module of terraform-aws-modules, or returns nil. The facts are from each one's source.
func awsModule(name string) *knownModule {
	switch name {
	case "ec2-instance":
		return &knownModule{
			resourceType: "aws_instance", switches: []string{"create"}, argument: ec2Argument,
			fits: func(call *node) bool { return !call.block.Attr("instance_count").Exists() },
		}
	case "autoscaling":
		return &knownModule{
			resourceType: "aws_autoscaling_group", switches: []string{"create"}, argument: autoscalingArgument, output: autoscalingOutput,
			fits: func(call *node) bool { return !call.isBelowMajor(6) },
		}
	case "key-pair":
		return &knownModule{resourceType: "aws_key_pair", switches: []string{"create", "create_key_pair"}, argument: keyPairArgument, output: keyPairOutput}
	case "security-group", "security-group//modules/ssh":
		return &knownModule{
			resourceType: "aws_security_group", switches: []string{"create"}, argument: securityGroupArgument, output: computedOutput,
			// Without a group of its own, it adds rules to another.
			fits: func(call *node) bool { return !call.block.Attr("security_group_id").Exists() },
		}
	case "vpc":
		return &knownModule{resourceType: "aws_vpc", switches: []string{"create_vpc"}, argument: vpcArgument, output: vpcOutput}
	}
	return nil
}

func computedOutput(*body, string) value.Value { return value.Value{} }

// attribute returns something that the instance's provider computes.
func (b *body) attribute(name string) value.Value {
	ref := b.ref
	ref.Attr = name
	return value.NewAttribute(ref, b.block.Header)
}

// object returns a map of one entry.
func object(key string, member value.Value) value.Value {
	return value.NewMap([]value.Entry{{Key: key, At: member.Span(), Value: member}}, member.Span())
}

// mergedTags merges some inputs in order. One that names the machine gives the tag Name.
func mergedTags(b *body, inputs ...string) value.Value {
	var layers []value.Value
	var asker syntax.Expr
	for _, input := range inputs {
		layer := b.written(input)
		if text, known := layer.Text(); !layer.IsSet() || known && text == "" || !b.block.Attr(input).Exists() {
			continue
		}
		if strings.HasSuffix(input, "name") {
			layer = object("Name", layer)
		}
		layers, asker = append(layers, layer), b.block.Attr(input)
	}
	if len(layers) == 0 {
		return value.Value{}
	}
	return b.scope.module.root.evaluator.Apply(asker, "merge", layers...)
}

// ownProfile returns the instance profile that a module makes when it is asked to, or Absent.
func ownProfile(b *body) value.Value {
	if create := b.written("create_iam_instance_profile"); create.IsSet() && create.Truth() != value.No {
		return b.attribute("iam_instance_profile_id")
	}
	return value.Value{}
}

func ec2Argument(b *body, name string) value.Value {
	const parameters = "/aws/service/ami-amazon-linux-latest/"
	given, old := b.written(name), func() bool { return b.call.isBelowMajor(6) }
	switch name {
	case "tags":
		if old() {
			return mergedTags(b, "name", "instance_tags", "tags")
		}
		return mergedTags(b, "tags", "instance_tags", "name")
	case "create_security_group":
		if !old() {
			return given.Or(value.NewBool(true, b.block.Header))
		}
	case "ami_ssm_parameter":
		if old() {
			return given.Or(value.NewText(parameters+"amzn2-ami-hvm-x86_64-gp2", b.block.Header))
		}
		return given.Or(value.NewText(parameters+"al2023-ami-kernel-default-x86_64", b.block.Header))
	case "iam_instance_profile":
		return ownProfile(b).Or(given)
	case "ingress": // of its own security group
		return membersOf(b.written("security_group_ingress_rules"))
	case "network_interface":
		return membersOf(given)
	}
	return given
}

// membersOf turns a map of blocks into a list of them, and leaves anything else as it is.
func membersOf(blocks value.Value) value.Value {
	if blocks.Kind() != value.Map {
		return blocks
	}
	var members []value.Value
	for _, entry := range blocks.Entries() {
		members = append(members, blocks.Get(entry.Key))
	}
	if blocks.IsOpen() {
		return value.NewList(members, blocks.Span()).Opened()
	}
	return value.NewList(members, blocks.Span())
}

// autoscalingArgument makes the group its own launch template, whose arguments are mostly named as the inputs are.
func autoscalingArgument(b *body, name string) value.Value {
	switch name {
	case "launch_template":
		if create := b.written("create_launch_template"); create.IsSet() && create.Truth() != value.Yes {
			return object("id", b.written("launch_template_id").Or(b.written(name)).OrOpaque("launch_template", create.Span()))
		}
		return object("id", b.attribute("launch_template_id"))
	case "mixed_instances_policy":
		return value.Value{}
	case "name":
		if b.written("use_name_prefix").Truth() != value.No {
			return value.Value{} // AWS completes it
		}
	case "tags":
		return mergedTags(b, "tags", "name", "instance_name", "autoscaling_group_tags")
	case "iam_instance_profile":
		return ownProfile(b).Or(b.written("iam_instance_profile_arn")).Or(b.written("iam_instance_profile_name"))
	}
	return b.written(name)
}

func autoscalingOutput(b *body, name string) value.Value {
	if name == "autoscaling_group_name" || name == "autoscaling_group_id" {
		return b.Arg("name").Or(b.attribute("name"))
	}
	return value.Value{}
}

func keyPairArgument(b *body, name string) value.Value {
	if create := b.written("create_private_key"); name == "public_key" && create.IsSet() && create.Truth() != value.No {
		if create.Truth() == value.Maybe && b.written(name).IsSet() {
			return value.NewOneOf("public_key", create.Span(), b.attribute("public_key_openssh"), b.written(name))
		}
		return b.attribute("public_key_openssh")
	}
	return b.written(name)
}

func keyPairOutput(b *body, name string) value.Value {
	if name != "key_pair_name" && name != "key_pair_key_name" {
		return value.Value{}
	}
	return b.readBack("key_name", b.attribute("key_name").Symbol().Ref)
}

func vpcArgument(b *body, name string) value.Value {
	if name == "map_public_ip_on_launch" { // of its public subnets
		return b.written(name).Or(value.NewBool(b.call.isBelowMajor(4), b.block.Header))
	}
	return b.written(name)
}

// vpcOutput gives one subnet id for each range that the call lists.
func vpcOutput(b *body, name string) value.Value {
	switch ranges := b.written(name); {
	case name == "vpc_cidr_block":
		return b.written("cidr")
	case name == "azs" || name == "name":
		return ranges
	case strings.HasSuffix(name, "_subnets_cidr_blocks"):
		return b.written(strings.TrimSuffix(name, "_cidr_blocks"))
	case strings.HasSuffix(name, "_subnets") && len(ranges.Items()) > 0 && !ranges.IsOpen():
		ids := make([]value.Value, len(ranges.Items()))
		for i := range ids {
			ids[i] = b.attribute(name + "[" + strconv.Itoa(i) + "]")
		}
		return value.NewList(ids, ranges.Span())
	}
	return value.Value{}
}

// securityGroupArgument turns the module's lists of rules into ingress blocks.
func securityGroupArgument(b *body, name string) value.Value {
	if name != "ingress" {
		return b.written(name)
	}
	var rules, empty []value.Value
	open := b.block.Attr("rules").Exists() // the names may mean other ports
	add := func(rule value.Value, input string) {
		if block, understood := ingressBlock(b, rule, input); block.IsSet() {
			rules = append(rules, block)
		} else if !understood {
			open = true
		}
	}
	if strings.Contains(b.call.source(), "//modules/ssh") {
		add(value.NewText("ssh-tcp", b.block.Header), "ingress_rules")
		add(value.NewText("all-all", b.block.Header), "ingress_with_self")
	}
	for _, input := range b.block.Attributes {
		kind := strings.TrimPrefix(strings.TrimPrefix(input.Name, "auto_"), "computed_")
		if list := b.written(input.Name); list.IsSet() && (kind == "ingress_rules" || strings.HasPrefix(kind, "ingress_with_")) {
			open = open || list.Kind() != value.List || list.IsOpen()
			if len(list.Items()) == 0 {
				empty = append(empty, list) // a default may have left it so
			}
			for i := range list.Items() {
				add(list.Index(i), kind)
			}
		}
	}
	return value.OpenIf(open, value.NewList(rules, b.block.Header)).Inheriting(empty...)
}

// namedPorts holds the module's named rules that a login can use, beside those that have their port in their name.
// The rest open the ports of other services.
var namedPorts = map[string][2]int{
	"ssh-tcp": {22, 22}, "winrm-http-tcp": {5985, 5985}, "winrm-https-tcp": {5986, 5986}, "all-tcp": {0, 65535}, "all-all": {0, 65535},
}

var portInName = lazyre.New(`-(\d+)-tcp$`)

// ingressBlock reads one member of a list of rules: a rule's name, or a map. It gives Absent for a rule of no interest.
func ingressBlock(b *body, rule value.Value, input string) (block value.Value, understood bool) {
	var entries []value.Entry
	set := func(key string, member value.Value) {
		if member.IsSet() {
			entries = append(entries, value.Entry{Key: key, Value: member})
		}
	}
	named := rule
	if rule.Kind() == value.Map {
		named = rule.Get("rule")
	}
	if named.IsSet() {
		name, known := named.Text()
		ports, listed := namedPorts[name]
		if match := portInName.FindStringSubmatch(name); match != nil {
			ports[0], _ = strconv.Atoi(match[1]) // too large a number is no port, and is refused later
			ports[1], listed = ports[0], true
		}
		if !listed && (!known || !rule.Get("from_port").IsSet()) {
			return value.Value{}, known
		}
		set("protocol", value.Literal("tcp"))
		set("from_port", value.NewInt(ports[0], named.Span()))
		set("to_port", value.NewInt(ports[1], named.Span()))
	}
	for _, key := range []string{"protocol", "from_port", "to_port"} {
		set(key, rule.Get(key))
	}
	for _, key := range []string{"cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids"} {
		if input == "ingress_rules" || input == "ingress_with_"+key || key == "prefix_list_ids" {
			set(key, rule.Get(key).Or(b.written("ingress_"+key)))
		}
	}
	set("security_groups", rule.Get("source_security_group_id"))
	if input == "ingress_with_self" {
		set("self", value.NewBool(true, rule.Span()))
	}
	return value.NewMap(entries, rule.Span()), true
}
