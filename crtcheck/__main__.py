from crtcheck._cli import main

main()
