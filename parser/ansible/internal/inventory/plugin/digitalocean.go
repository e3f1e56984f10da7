package plugin

import (
	"cmp"
	"maps"
	"slices"

	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
)

var digitalOcean = row{names: "community.digitalocean.digitalocean", endings: "digitalocean do_hosts digital_ocean", cloud: &cloudRow{
	platform: "digitalocean",
	variables: func(m *machine) fields {
		wanted := m.Settings.Get("attributes").Or(value.Literal("id name networks region size_slug").At(m.at()))
		return dropletAttributes(m, wanted).renamed(m.Settings.Get("var_prefix").Or(value.Literal("do_")).KnownText(), "")
	},
	refuses: func(m *machine) *play.Exclusion { return m.failsAny("filters") },
}}

var digitalOceanDroplets = row{names: "digitalocean.cloud.droplets", endings: "digitalocean inventory do cloud droplets", cloud: &cloudRow{
	platform: "digitalocean",
	variables: func(m *machine) fields {
		vars := dropletAttributes(m, m.Settings.Get("attributes"))
		if tags, wanted := vars["tags"]; wanted {
			vars["do_tags"] = tags // as later releases name it
		}
		return vars
	},
	refuses: func(m *machine) *play.Exclusion {
		var untagged *play.Exclusion
		if tag := m.Settings.Dig("api_filters", "tag_name"); tag.KnownText() != "" && !member(m.Tags, tag.KnownText()).IsSet() {
			untagged = m.mistagged(tag, tag.KnownText(), value.Value{})
		}
		return cmp.Or(untagged, m.failsAny("filters"))
	},
}}

// dropletAttributes returns the attributes that are asked for, in a List or between blanks.
func dropletAttributes(m *machine, wanted value.Value) fields {
	network := func(kind, attribute string) value.Value {
		return fields{"type": value.Literal(kind), "ip_address": m.attribute(attribute)}.open()
	}
	vars := fields{
		"name": m.name(), "tags": m.tagNames(), "size_slug": m.attribute("size"), "region": fields{"slug": m.attribute("region")}.open(),
		"networks": fields{"v4": list(network("public", "ipv4_address"), network("private", "ipv4_address_private"))}.open(),
	}
	names := wanted.Items()
	if wanted.Kind() == value.String {
		names = wanted.Split(" ")
	}
	for _, name := range names {
		vars[name.String()] = vars[name.String()].OrOpaque(name.String(), m.at())
	}
	maps.DeleteFunc(vars, func(attribute string, _ value.Value) bool {
		return !slices.ContainsFunc(names, func(name value.Value) bool { return play.MayBe(name, attribute) })
	})
	return vars
}
