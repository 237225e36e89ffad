"""From records to matplotlib and Graphviz figures."""
