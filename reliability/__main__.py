from reliability.cli import main

main(prog_name="reliability")
