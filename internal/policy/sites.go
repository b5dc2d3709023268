package policy

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// ExcludesURL reports whether the address is on an excluded host or below one.
func (r Rules) ExcludesURL(address string) bool {
	if len(r.ExcludeSites) == 0 {
		return false
	}
	if query, ok := strings.CutPrefix(address, "about:reader?"); ok { // Firefox's reader view
		values, _ := url.ParseQuery(query)
		address = values.Get("url")
	}
	host := hostOf(address)
	return slices.ContainsFunc(r.ExcludeSites, func(site string) bool {
		site = hostOf(site)
		return site != "" && (host == site || strings.HasSuffix(host, "."+site))
	})
}

// hostOf returns the host of an address, as DNS has it. People leave out the scheme
// and put in wildcards, which url.Parse refuses, and such an exclusion must hold too.
func hostOf(address string) string {
	if scheme, rest, ok := strings.Cut(address, "://"); ok && !strings.ContainsAny(scheme, "/?#") {
		address = rest
	}
	if end := strings.IndexAny(address, `/?#\`); end >= 0 {
		address = address[:end]
	}
	host := address[strings.LastIndexByte(address, '@')+1:]
	if port := strings.LastIndexByte(host, ':'); port > strings.LastIndexByte(host, ']') {
		host = host[:port]
	}
	host = strings.ToLower(strings.Trim(strings.TrimSpace(host), "*.[]"))
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		if ascii, err := idna.Lookup.ToASCII(host); err == nil {
			return ascii
		}
	}
	return host
}
