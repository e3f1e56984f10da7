package listing

import "testing"

func TestSplitAddress(t *testing.T) {
	for text, want := range map[string]bool{
		"web": true, "web-1.example.org": true, "_": true, "_a._": true, "a_b": true, "büro.example": true, "10.0.0.1": true,
		"web[01:03].example": true, "web:2222": true, "[::1]:22": true,
		"": false, "-a": false, "a-": false, "a_": false, "__": false, "a..b": false, "a.": false, ".a": false, "a b": false,
		"a/b": false, "a.-b:22": false, "web:db": false,
	} {
		if _, _, got := SplitAddress(text); got != want {
			t.Errorf("%q is an address: %v, want %v", text, got, want)
		}
	}
}
