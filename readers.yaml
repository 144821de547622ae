# Each reader gets one report a day, with a section for each request.
readers:
  - name: me
    # email: me@example.org
    requests:
      - title: Energy
        text: Oil and gas prices, power supply and renewable energy.
        # require: [OPEC]   # whole words that an article must have; one in capitals matches only so
        # exclude: [olive]  # whole words that rule an article out
