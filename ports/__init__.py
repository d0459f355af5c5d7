"""Building wgx for other platforms on Debian for x86-64, and running what can be run there."""
