package handoff

import (
	"slices"
	"strings"

	"seamlint/internal/handoff/infra"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// keyMakers gives the resources that make a private key, and whether that is always a certificate's.
var keyMakers = map[string]bool{
	"tls_private_key":               false,
	"aws_key_pair":                  false, // the key-pair module
	"aws_lightsail_key_pair":        false,
	"openstack_compute_keypair_v2":  false,
	"acme_certificate":              true,
	"vault_pki_secret_backend_cert": true,
}

var certificateTypes = []string{"tls_self_signed_cert", "tls_cert_request", "tls_locally_signed_cert", "acme_registration"}

// WrittenKey is a private key that Terraform or a script writes.
type WrittenKey struct {
	// File has the mode that the key has when it is used, or else at the end of its flow.
	File *overlay.Written
	// Maker is the resource that generates it, or nil when it comes from elsewhere.
	Maker *infra.Resource
	// UsedBy is a host that Ansible logs in to with it, or nil.
	UsedBy *Host
	// ForCertificate is set when it is a TLS certificate's key, and no login key.
	ForCertificate bool
}

// WrittenKeys returns each key once for every use that is seen, and once more if none is.
func (m *Model) WrittenKeys() []WrittenKey { return m.writtenKeys.Get(m.findWrittenKeys) }

func (m *Model) findWrittenKeys() []WrittenKey {
	var keys []WrittenKey
	used := map[value.Path]bool{}
	for _, launch := range m.Launches {
		seen := map[value.Path]bool{}
		for _, host := range launch.Hosts {
			if file := launch.Identities.KeyFile(host.Login); file != nil && host.Login.OverSSH() && !seen[file.Path] {
				seen[file.Path], used[file.Path] = true, true
				keys = append(keys, WrittenKey{File: file, Maker: m.keyMaker(launch.Flow, file), UsedBy: host})
			}
		}
	}
	for _, each := range m.Flows {
		for _, file := range each.Disk.Written() {
			if maker := m.keyMaker(each, file); maker != nil && !used[file.Path] {
				keys = append(keys, WrittenKey{File: file, Maker: maker, ForCertificate: m.isForCertificate(maker)})
			}
		}
	}
	return keys
}

// keyMaker returns the resource whose private key is all that a file holds, or nil.
func (m *Model) keyMaker(writer *Flow, file *overlay.Written) *infra.Resource {
	if file.Content.IsKnown() || strings.TrimSpace(file.Content.Skeleton("")) != "" {
		return nil
	}
	refs := file.Content.Refs()
	if len(refs) == 0 || !seq.Every(refs, func(ref value.Ref) bool { return strings.HasPrefix(ref.Attr, "private_key") }) {
		return nil
	}
	root := seq.Find(slices.Concat(writer.Roots, m.Roots), func(root *Root) bool { return root.Dir == refs[0].Root })
	if file.Resource != nil && file.Resource.Block.Root.Dir == refs[0].Root {
		root = m.Evaluated.Held(file.Resource.Block.Root)
	}
	if root == nil {
		return nil
	}
	maker := root.Resource(refs[0])
	if maker == nil {
		return nil
	}
	if _, makesKeys := keyMakers[maker.Block.Type]; !makesKeys {
		return nil
	}
	return maker
}

func (m *Model) isForCertificate(maker *infra.Resource) bool {
	root := m.Evaluated.Held(maker.Block.Root)
	if keyMakers[maker.Block.Type] {
		return true
	}
	isCertificate := func(block *infra.Block) bool { return slices.Contains(certificateTypes, block.Type) }
	return slices.ContainsFunc(root.Followers[maker.Block], isCertificate) &&
		!slices.ContainsFunc(root.Machines, func(machine *cloud.Machine) bool { return acceptsKeyOf(machine, maker) })
}

func acceptsKeyOf(machine *cloud.Machine, maker *infra.Resource) bool {
	return slices.ContainsFunc(machine.Keys, func(key value.Value) bool { return IsKeyOf(key, maker) })
}

// IsKeyOf reports whether a key comes from a resource.
func IsKeyOf(key value.Value, maker *infra.Resource) bool {
	return slices.ContainsFunc(key.Refs(), func(ref value.Ref) bool { return ref.Resource == maker.Address })
}

// MayBeSameFile is MayEqual for paths of which one may spell out where the repository or the home directory is.
func MayBeSameFile(a, b value.Path) bool {
	spellsOut := func(absolute, placed value.Path) bool {
		rest := strings.TrimPrefix(strings.TrimPrefix(string(placed), string(value.RepoRoot)), string(value.Home))
		return !absolute.Under(value.RepoRoot) && !absolute.Under(value.Home) && strings.HasSuffix(string(absolute), rest) &&
			!strings.Contains(rest, "/~/")
	}
	return a.MayEqual(b) || spellsOut(a, b) || spellsOut(b, a)
}
