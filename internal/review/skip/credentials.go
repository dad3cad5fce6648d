package skip

import (
	"path"
	"regexp"
)

var credentialsName = regexp.MustCompile(`(?i)^(\.env(\..*)?|.*\.(env|pem|key|tfvars)|` +
	`\.(npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials)|` +
	`(credentials|secrets?)(\.(json|ya?ml|toml|ini|properties))?)$`)

var exampleName = regexp.MustCompile(`(?i)\.(example|sample|template|dist)$`)

// HoldsCredentials reports whether a file's name says that it keeps passwords or keys, which the
// rules for secrets may not recognise. Its diff is read like any other, but no more of it is sent.
func HoldsCredentials(file string) bool {
	name := path.Base(file)
	return credentialsName.MatchString(name) && !exampleName.MatchString(name)
}
