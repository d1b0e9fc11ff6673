"""Every experiment of the two papers, under their protocol and with whole recordings held out."""
