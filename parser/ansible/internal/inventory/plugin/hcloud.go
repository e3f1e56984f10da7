package plugin

import (
	"cmp"
	"maps"
	"strings"

	"seamlint/internal/handoff/play"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

var hcloud = row{names: "hetzner.hcloud.hcloud", endings: "hcloud", cloud: &cloudRow{
	platform:  "hetzner",
	variables: hcloudVariables,
	refuses: func(m *machine) *play.Exclusion {
		return cmp.Or(hcloudSelector(m), m.outside("locations", m.attribute("location"), "location"),
			m.outside("types", m.attribute("server_type"), "server type"))
	},
	hostName: func(m *machine) value.Value { return m.option("hostname").Or(m.name()) },
	groups: func(m *machine) []value.Value {
		return []value.Value{m.Settings.Get("group").Or(value.Literal("hcloud"))}
	},
}}

func hcloudVariables(m *machine) fields {
	plain := fields{
		"name": m.name(), "labels": labels(m.Tags), "location": m.attribute("location"), "type": m.attribute("server_type"),
		"server_type": m.attribute("server_type"), "ipv4": m.public("ipv4_address"), "ipv6": m.attribute("ipv6_address"),
		"private_ipv4": m.attribute("network[0].ip"),
	}.with("architecture datacenter id image_id image_name image_os_flavor ipv6_network ipv6_network_mask private_networks status", m.at())
	prefix, suffix := m.Settings.Get("hostvars_prefix"), m.Settings.Get("hostvars_suffix").KnownText()
	vars := plain.renamed(prefix.KnownText(), suffix)
	if !prefix.IsSet() {
		maps.Copy(vars, plain.renamed("hcloud_", suffix)) // the default differs between releases
	}
	with := m.Settings.Get("connect_with").Or(value.Literal("public_ipv4"))
	vars["ansible_host"] = fields{
		"public_ipv4": m.attribute("ipv4_address"), "public_ipv6": plain["ipv6"], "private_ipv4": plain["private_ipv4"], "hostname": m.name(),
	}[with.KnownText()].OrOpaque(with.String(), with.Span())
	return vars
}

var hcloudLabelTerm = lazyre.New(`^([\w./-]+) *(?:(==?|!=) *([\w.-]*))?$`)

func hcloudSelector(m *machine) *play.Exclusion {
	selector := m.Settings.Get("label_selector")
	if strings.Contains(selector.KnownText(), "(") {
		return nil // a set, with commas of its own
	}
	for term := range strings.SplitSeq(selector.KnownText(), ",") {
		switch match := hcloudLabelTerm.FindStringSubmatch(strings.TrimSpace(term)); {
		case match == nil:
		case match[2] != "":
			if refusal := m.labelled(selector, m.Tags, match[1], match[3], match[2] == "!="); refusal != nil {
				return refusal
			}
		case !member(m.Tags, match[1]).IsSet():
			return m.mistagged(selector, match[1], value.Value{})
		}
	}
	return nil
}
