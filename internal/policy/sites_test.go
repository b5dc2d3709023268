package policy

import (
	"net/url"
	"strings"
	"testing"
)

// A browser gives its address in a tidy form, on which url.Parse is the oracle.
func FuzzExcludedSite(f *testing.F) {
	f.Add("https://ada:pw@www.Bank.example.:8443/a://b?c#d")
	f.Add("https://other.example/?next=https://bank.example")
	rules := Rules{ExcludeSites: []string{"bank.example"}}
	f.Fuzz(func(t *testing.T, address string) {
		excluded := rules.ExcludesURL(address)
		u, err := url.Parse(address)
		if err != nil || u.Scheme != "https" || strings.ContainsAny(address, `%\`) {
			return
		}
		if host := "." + strings.TrimSuffix(strings.ToLower(u.Hostname()), "."); strings.HasSuffix(host, ".bank.example") && !excluded {
			t.Fatal("it is not excluded")
		}
	})
}
