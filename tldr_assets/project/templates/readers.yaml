# Each reader gets one report a day, with a section for each request.
readers:
  - name: me
    # email: me@example.org
    # days: mon-fri         # when `deliver` sends; by default every day
    # hour: 07:00
    # zone: Europe/Berlin   # by default the project's
    # approval: true        # hold each edition for `tldr-assets approve`
    requests:
      - title: Energy
        text: Oil and gas prices, power supply and renewable energy.
        # require: [OPEC]   # whole words that an article must have; one in capitals matches only so
        # exclude: [olive]  # whole words that rule an article out
