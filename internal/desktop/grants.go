package desktop

import "slices"

// Grants are the privacy permissions of one process. They are zero on a system
// that does not give them process by process, which only macOS does.
type Grants struct {
	Holder  string   `json:"holder,omitempty"`  // the app that the person gives them to
	Missing []string `json:"missing,omitempty"` // [AbilityAccessibility], [AbilityScreenRecording] or both
}

// Exceed reports whether g allows all that other does, and more.
func (g Grants) Exceed(other Grants) bool {
	return g.Holder != "" && len(g.Missing) < len(other.Missing) &&
		!slices.ContainsFunc(g.Missing, func(name string) bool { return !slices.Contains(other.Missing, name) })
}
