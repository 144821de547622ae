workflows:
  - name: no_adverts
    code: no_adverts.py
    enrich: true
  - name: unusual_counts
    code: unusual_counts.py
    input: mentions
    look_back: true
    options: {threshold: 3}
  - name: people
    code: clx_port.py
    source: {type: fs, input_path: people.csv, required_cols: [firstname, lastname]}
    destination: {type: fs, output_path: out/people.parquet}
notebooks:
  - path: outlets.ipynb
    parameters: {top: 3}
