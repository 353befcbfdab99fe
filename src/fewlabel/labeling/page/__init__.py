"""The page of `fewlabel fill --report`: one HTML file that needs no other."""
