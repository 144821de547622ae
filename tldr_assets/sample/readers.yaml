# Three fictional readers. Edit a request, then `tldr-assets run` to see the latest report change.
readers:
  - name: energy-desk
    email: energy@example.org
    requests:
      - title: Offshore wind
        text: Offshore wind farms, turbine construction and auctions for new wind capacity.
      - title: Power supply
        text: Power cuts, faults on the electricity grid and wholesale electricity prices.
      - title: Northlight Energy
        text: News about Northlight Energy.

  - name: supply-chain
    email: supply@example.org
    requests:
      - title: Ports and freight
        text: Dock strikes, port closures and delays to container shipping and rail freight.
      - title: Orvo Systems
        text: News about Orvo Systems.
      - title: Tariffs
        text: Import tariffs, customs rules and export controls.

  - name: public-health
    email: health@example.org
    requests:
      - title: Outbreaks
        text: Outbreaks of infectious disease such as measles, and vaccination campaigns.
      - title: Drinking water
        text: Contaminated drinking water, boil-water notices and treatment works.
      - title: Hospitals
        text: Hospital beds, emergency waiting times and shortages of nurses.
        exclude: [veterinary]
