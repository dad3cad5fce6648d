package model

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/model/wire"
)

// parseAddress returns the base URL of a server. The address may end in the path that a request adds, which is removed.
func parseAddress(api, address string) (*url.URL, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The address is not quoted, since it may hold a credential.
		return nil, errors.New("must be a URL such as http://127.0.0.1:8080/v1")
	}
	base.Path = strings.TrimRight(base.Path, "/")
	if api == Anthropic || api == Bedrock {
		base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/messages"), "/v1")
		return base, nil
	}
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/chat/completions"), "/responses")
	if wire.IsAzure(base) && base.Path == "" {
		base.Path = "/openai/v1"
	}
	return base, nil
}

// localSuffixes end the names that only a private network resolves.
var localSuffixes = []string{".localhost", ".local", ".localdomain", ".lan", ".internal", ".home.arpa"}

// IsLocal reports whether an address is on this machine or a private network. It
// goes by the address alone, and looks nothing up. "" is a provider's own address.
func IsLocal(address string) bool {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(base.Hostname()), ".")
	ip, err := netip.ParseAddr(host)
	if err != nil {
		// A name without a dot is localhost, a container or a neighbouring machine.
		return !strings.Contains(host, ".") ||
			slices.ContainsFunc(localSuffixes, func(suffix string) bool { return strings.HasSuffix(host, suffix) })
	}
	ip = ip.Unmap()
	overlay := netip.MustParsePrefix("100.64.0.0/10") // as Tailscale and other private networks use
	return ip.IsLoopback() || ip.IsPrivate() || ip.IsLinkLocalUnicast() || ip.IsUnspecified() || overlay.Contains(ip)
}
