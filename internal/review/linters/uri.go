package linters

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An artifactLocation is how SARIF names a file.
type artifactLocation struct {
	URI, URIBaseID string
	Index          *int
}

var (
	uriScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+:(//[^/]*|/)`)
	drive     = regexp.MustCompile(`^[a-zA-Z]:/`)
)

// pathsOf returns a location's path decoded, and then as written if that differs: some tools
// do not encode, and a name may have a percent sign of its own.
func (r *sarifRun) pathsOf(location artifactLocation) []string {
	const mostBases = 10 // since bases may refer to each other in a circle
	if artifact, ok := itemAt(r.Artifacts, location.Index); ok && location.URI == "" {
		location = artifact.Location
	}
	if location.URI == "" {
		return nil
	}
	written, base := withoutScheme(location.URI), location.URIBaseID
	for n := 0; n < mostBases && base != "" && !path.IsAbs(written); n++ {
		folder := r.OriginalURIBaseIDs[base]
		written = path.Join(withoutScheme(folder.URI), written)
		base = folder.URIBaseID
	}
	decoded, _ := url.PathUnescape(written) // it is "" if that is no encoded path
	return slices.Compact([]string{cleanPath(cmp.Or(decoded, written)), cleanPath(written)})
}

func withoutScheme(uri string) string {
	uri = strings.ReplaceAll(uri, `\`, "/")
	if scheme := uriScheme.FindString(uri); scheme != "" {
		return "/" + strings.TrimLeft(uri[len(scheme):], "/")
	}
	if drive.MatchString(uri) {
		return "/" + uri
	}
	return uri
}

// cleanPath writes a path of any system with forward slashes, and with one at its start if it is absolute.
func cleanPath(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if drive.MatchString(name) {
		name = "/" + name
	}
	return path.Clean(name)
}
