from varstar_dash.cli.main import main

if __name__ == "__main__":
    main(prog_name="varstar-dash")
