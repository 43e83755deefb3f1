name: truecast
