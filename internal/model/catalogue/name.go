package catalogue

import (
	"regexp"
	"strings"
)

// A Spelling is a model's name taken apart.
type Spelling struct {
	// Route is what a gateway puts first, such as "openai/" or "us.anthropic.".
	Route string
	// Family is the maker's own name for the model, without a date.
	Family string
	// Snapshot is the date or the "-latest" that followed it, with a dash before it.
	Snapshot string
	// Variant is OpenRouter's suffix, such as "nitro", Ollama's tag, or "ft" for a fine-tuned model.
	Variant string
}

var (
	bedrockRoute   = regexp.MustCompile(`^([a-z-]+\.)?(anthropic|openai|xai)\.`)
	bedrockVersion = regexp.MustCompile(`-v\d+(:\d+)?$|-\d:\d$`)
	snapshotSuffix = regexp.MustCompile(`-(\d{4}-\d\d-\d\d|\d{8}|latest)$`)
	// Anthropic has put the version after the model's size since Claude 4, and some gateways have not.
	versionFirst = regexp.MustCompile(`^claude-([4-9](?:-\d)?)-([a-z]+)$`)
)

// Parse takes apart a name as the maker or a gateway spells it.
func Parse(name string) Spelling {
	name = strings.ToLower(name)
	start := strings.LastIndex(name, "/") + 1
	onBedrock := bedrockRoute.FindString(name[start:])
	start += len(onBedrock)
	s := Spelling{Route: name[:start]}
	name = name[start:]

	if onBedrock != "" {
		name = bedrockVersion.ReplaceAllString(name, "")
	}
	name, fineTuned := strings.CutPrefix(name, "ft:")
	name, s.Variant, _ = strings.Cut(name, ":")
	if fineTuned {
		s.Variant = "ft"
	}
	// Vertex AI writes a snapshot after an at sign.
	name = strings.Replace(strings.TrimSuffix(name, "@default"), "@", "-", 1)
	s.Snapshot = snapshotSuffix.FindString(name)
	s.Family = strings.TrimSuffix(name, s.Snapshot)
	if strings.HasPrefix(s.Family, "claude-") {
		s.Family = versionFirst.ReplaceAllString(strings.ReplaceAll(s.Family, ".", "-"), "claude-$2-$1")
	}
	return s
}
