package winapi

import "unicode/utf16"

// Units returns s in UTF-16.
func Units(s string) []uint16 { return utf16.Encode([]rune(s)) }

// String returns the text of UTF-16 units, NULs included.
func String(units []uint16) string { return string(utf16.Decode(units)) }
